import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { BIN, spawnPlainly } from './run.js'

/** Runs the command and kills it after each delay in turn, then lets it finish. Gives how many kills landed. */
export async function crashRepeatedly(args, delays) {
  let kills = 0
  for (const delay of [...delays, undefined]) {
    const child = spawnPlainly([process.execPath, BIN, '-q', ...args], { stdio: ['ignore', 'ignore', 'inherit'] })
    const exit = once(child, 'exit')
    if (delay !== undefined) await Promise.race([exit, sleep(delay)]).then(() => child.kill('SIGKILL'))
    const [code] = await exit
    if (code === null) kills++
    else if (code !== 0) throw new Error(`The command exited with ${code}`)
  }
  return kills
}

export function audit(file, pages) {
  const lines = (existsSync(file) ? readFileSync(file, 'utf8') : '').split(/(?<=\n)/)
  const urls = lines.flatMap((line) => {
    try {
      const { url, status } = JSON.parse(line)
      return line.endsWith('\n') && status === 200 ? url : []
    } catch {
      return []
    }
  })
  const distinct = new Set(urls).size
  return { lost: pages - distinct, repeated: urls.length - distinct, torn: lines.length - urls.length }
}
