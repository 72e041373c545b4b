// Workers on Redis, against a many-host site: `node test/bench/workers.js SITE`, where the program SITE writes its
// seeds to the file that it is given, and on SIGTERM prints `{ pages, peakPerHost, seconds }`.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Redis } from 'ioredis'
import { startRedis } from '../support/redis.js'
import { startCollect, until } from '../support/run.js'
import { check, workFolder } from './targets.js'

const [site] = process.argv.slice(2)
if (!site) throw new Error('Give the program that serves the site.')
const closers = []
const owner = { teardown: (close) => closers.unshift(close) }
const { url } = await startRedis(owner)
const redis = new Redis(url)

/** `crew` is given a function that starts a worker, and returns those that should end by themselves. */
async function crawl(name, crew) {
  const cwd = workFolder()
  const server = spawn(process.execPath, [site, join(cwd, 'seeds')], { stdio: ['ignore', 'pipe', 'inherit'] })
  owner.teardown(() => server.kill())
  await until(() => existsSync(join(cwd, 'seeds')))
  const files = []
  const worker = () => {
    files.push(join(cwd, `${files.length}.ndjson`))
    return startCollect(owner, ['--redis', url, '--name', name, '-c', '16', '--seeds', 'seeds', '-o', files.at(-1)], {
      cwd,
    })
  }
  const ends = await Promise.all((await crew(worker)).map(({ done }) => done))
  server.kill()
  const seen = JSON.parse(String((await once(server.stdout, 'data'))[0]))
  const urls = files.flatMap((file) => readFileSync(file, 'utf8').match(/^{"url":"[^"]+(?=.*}$)/gm) ?? [])
  const distinct = new Set(urls).size
  const isWhole = distinct === seen.pages && seen.peakPerHost <= 2 && ends.every(({ code }) => code === 0)
  check(
    `${name}: ${distinct} pages in ${urls.length} records, at most ${seen.peakPerHost} at once on a host, ${seen.seconds} s`,
    isWhole,
  )
  return seen
}

async function usage() {
  const figure = async (section, name) => Number(new RegExp(`${name}:(\\d+)`).exec(await redis.info(section))[1])
  return {
    commands: await figure('stats', 'total_commands_processed'),
    sent: await figure('stats', 'total_reads_processed'),
  }
}

try {
  const one = await crawl('one', async (worker) => [worker()])
  const before = await usage()
  const four = await crawl('four', async (worker) => [worker(), worker(), worker(), worker()])
  const after = await usage()
  check(
    `four workers ran at ${(one.seconds / four.seconds).toFixed(2)} times the rate of one`,
    one.seconds / four.seconds >= 3.2,
  )
  const sizes = await Promise.all(
    (await redis.keys('crawlpipe:{four}:*')).map((key) => redis.memory('USAGE', key, 'SAMPLES', 0)),
  )
  const each = (total) => (total / four.pages).toFixed(1)
  console.log(
    `A URL: ${each(sizes.reduce((a, b) => a + b))} bytes, ${each(after.commands - before.commands)} commands, ${each(after.sent - before.sent)} round trips`,
  )

  await crawl('one-killed-one-late', async (worker) => {
    const [doomed, steady] = [worker(), worker()]
    await sleep(5000)
    doomed.kill('SIGKILL')
    await sleep(2000)
    return [steady, worker()]
  })
} finally {
  redis.disconnect()
  for (const close of closers) await close()
}
