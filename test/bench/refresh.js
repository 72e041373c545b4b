// Crawls the JDK manual, then refreshes it unchanged.
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { BIN } from '../support/run.js'
import { measure } from './measure.js'
import { serve } from './nginx.js'
import { siteRoot } from './sites.js'
import { check, workFolder } from './targets.js'

const cwd = workFolder()
const server = await serve(siteRoot('jdk'))

async function crawl(...flags) {
  const command = [process.execPath, BIN, '--per-host', '32', '-o', 'out', ...flags, `${server.origin}/index.html`]
  const { code, stderr, wall } = await measure(command, { cwd })
  if (code !== 0) throw new Error(stderr)
  const requests = await server.takeRequests()
  const sent = requests.reduce((sum, request) => sum + request.sent, 0)
  return { wall, sent, requests: requests.length, written: statSync(join(cwd, 'out')).size }
}

try {
  const [first, again] = [await crawl(), await crawl('--refresh')]
  check(
    `${again.requests} requests, in ${(again.wall / first.wall).toFixed(2)} of the time`,
    again.requests === first.requests,
  )
  check(
    `${((100 * again.sent) / first.sent).toFixed(2)}% of the bytes, headers included`,
    again.sent < 0.02 * first.sent,
  )
  check(`${again.written - first.written} bytes written`, again.written === first.written)
} finally {
  await server.stop()
}
