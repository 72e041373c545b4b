import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { scratch, until } from './run.js'

export const NO_REDIS = spawnSync('redis-server', ['--version']).error ? 'redis-server is not installed' : false

/** Runs Redis on a free loopback port until the test ends. */
export async function startRedis(t, settings = []) {
  const probe = createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const { port } = probe.address()
  await once(probe.close(), 'close')
  const args = ['--port', port, '--bind', '127.0.0.1', '--dir', scratch(t)(), '--save', '', ...settings]
  let server
  const redis = {
    url: `redis://127.0.0.1:${port}`,
    async start() {
      let log = ''
      server = spawn('redis-server', args, { stdio: ['ignore', 'pipe', 'inherit'] })
      server.stdout.on('data', (text) => (log += text))
      await until(() => log.includes('Ready to accept'))
    },
    async kill() {
      if (server.kill('SIGKILL')) await once(server, 'exit')
    },
  }
  t.teardown(() => redis.kill())
  await redis.start()
  return redis
}
