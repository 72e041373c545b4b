import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { collect } from '../../dist/index.js'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
export const BIN = join(ROOT, 'bin/collect.js')

export const parseLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
export const readRecords = (path) => parseLines(readFileSync(path, 'utf8'))
export const pathOf = ({ url }) => url.slice(url.indexOf('/', 8))
export const sorted = (items) => [...items].toSorted((a, b) => (a < b ? -1 : Number(a > b)))
export const pathsOf = (records) => sorted(records.map(pathOf))

/** A folder that goes when the test ends. Call the result to get a path in it. */
export function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), 'crawlpipe-test-'))
  t.teardown(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }))
  return (name = '') => join(folder, name)
}

export async function crawlAll(seeds, options) {
  const pages = []
  for await (const page of collect(seeds, options)) pages.push(page)
  return pages
}

export async function until(condition) {
  for (const deadline = Date.now() + 30_000; !(await condition()); await sleep(5)) {
    if (Date.now() > deadline) throw new Error(`Never became true: ${condition}`)
  }
}

/** Without the loaders that tap puts in every child's environment, which would make each start three times slower. */
export const spawnPlainly = (command, options) => spawn('env', ['-u', 'NODE_OPTIONS', ...command], options)

/** Starts a program. `done` gives its exit code and what it printed. */
export function start(t, command, { input = '', env, ...options } = {}) {
  const child = spawnPlainly(command, { env: { ...process.env, ...env }, ...options })
  t.teardown(() => child.kill('SIGKILL'))
  child.stdin?.on('error', () => {})
  if (input !== null) child.stdin?.end(input)
  const printed = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr'])
    child[name]?.setEncoding('utf8').on('data', (data) => (printed[name] += data))
  const done = once(child, 'close').then(([code, signal]) => ({
    code,
    signal,
    ...printed,
    get records() {
      return parseLines(printed.stdout)
    },
  }))
  return Object.assign(child, { done, printed })
}

export const startCollect = (t, args, options) => start(t, [process.execPath, BIN, ...args], options)
export const runCollect = (t, args, options) => startCollect(t, args, options).done

/** Sends the child a signal once `condition` holds, and waits for its end. */
export async function interrupt(child, condition, signal = 'SIGKILL') {
  await until(() => child.exitCode !== null || condition())
  child.kill(signal)
  return child.done
}
