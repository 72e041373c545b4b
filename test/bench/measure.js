import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { findProgram } from './programs.js'

const STDERR_KEPT = 2000

/**
 * Runs `[program, ...args]` under GNU time. Returns its exit `code`, the end of its `stderr`, and for the whole
 * process `wall` and `cpu` in seconds and `peak` resident memory in MB. `signal` kills it, children included.
 */
export async function measure(command, { cwd, env, signal } = {}) {
  signal?.throwIfAborted()
  const time = findProgram('time', 'apt-get install time')
  const folder = mkdtempSync(join(tmpdir(), 'crawlpipe-time-'))
  const report = join(folder, 'report')
  const child = spawn(time, ['--quiet', '--format=%e %U %S %M', `--output=${report}`, ...command], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
    detached: true,
  })
  const kill = () => process.kill(-Number(child.pid), 'SIGKILL')
  signal?.addEventListener('abort', kill)
  let stderr = ''
  child.stderr.setEncoding('utf8').on('data', (text) => {
    stderr = (stderr + text).slice(-STDERR_KEPT)
  })
  try {
    const [code] = await once(child, 'close')
    signal?.throwIfAborted()
    const [wall, user, system, kilobytes] = readFileSync(report, 'utf8').split(' ').map(Number)
    return { code, stderr, wall, cpu: user + system, peak: (kilobytes * 1024) / 1e6 }
  } finally {
    signal?.removeEventListener('abort', kill)
    rmSync(folder, { recursive: true })
  }
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b)
  const middle = (sorted.length - 1) / 2
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2
}
