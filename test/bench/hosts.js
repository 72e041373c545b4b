// One record a seed from 20,000 loopback hosts, a third of which refuse, hang or reset, with 1,024 open files.
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { BIN, readRecords } from '../support/run.js'
import { measure } from './measure.js'
import { check, workFolder } from './targets.js'

const HOSTS = 20_000
const RESPONSE = 'HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 17\r\n\r\n<title>ok</title>'
const FAULTS = ['CONNECT', 'TIMEOUT', 'CONNECT']

const addressOf = (host) => `127.1.${Math.floor(host / 250)}.${(host % 250) + 1}`
// Of every nine hosts, the first refuses, the second hangs and the third resets.
const behaviours = [undefined, () => {}, (socket) => socket.resetAndDestroy()]
const answer = (socket) => socket.write(RESPONSE)

const servers = []
const seeds = []
for (let host = 0; host < HOSTS; host++) {
  const onRequest = host % 9 < 3 ? behaviours[host % 9] : answer
  const server = createServer((socket) => socket.on('error', () => {}).on('data', () => onRequest(socket)))
  await once(server.listen(0, addressOf(host)).unref(), 'listening')
  seeds.push(`http://${addressOf(host)}:${server.address().port}/`)
  if (onRequest) servers.push(server)
  else server.close()
}

const cwd = workFolder()
writeFileSync(join(cwd, 'seeds.txt'), seeds.join('\n'))
const flags = ['--seeds-only', '--seeds', 'seeds.txt', '-o', 'out.ndjson', '-c', '256', '--read-timeout', '1s']
const command = ['sh', '-c', 'ulimit -n 1024 && exec "$@"', 'sh', process.execPath, BIN, ...flags]
const { wall, peak, stderr } = await measure(command, { cwd, signal: AbortSignal.timeout(600_000) })
const records = readRecords(join(cwd, 'out.ndjson'))
const outcomes = new Map(records.map(({ seed, error, title }) => [seed, error?.code ?? title]))
const right = seeds.filter((seed, host) => outcomes.get(seed) === (FAULTS[host % 9] ?? 'ok')).length

console.log(`${stderr}${wall} s`)
check(`${records.length} records, ${right} with the right outcome`, records.length === HOSTS && right === HOSTS)
check(`peak memory ${Math.round(peak)} MB`, peak < 300)
