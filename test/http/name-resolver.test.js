import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import t from 'tap'
import { NameResolver } from '../../dist/http/name-resolver.js'
import { open, outcome, serve, until } from './support.js'

const [A, AAAA] = [1, 28]
const [NO_ERROR, SERVER_FAILURE, NO_SUCH_NAME] = [0, 2, 3]
const V6_LOOPBACK = [...Array(15).fill(0), 1]
const ZONE = {
  both: {
    [A]: [
      [127, 0, 0, 1],
      [127, 0, 0, 2],
    ],
    [AAAA]: [V6_LOOPBACK],
  },
  six: { [A]: [], [AAAA]: [V6_LOOPBACK] },
  four: { [A]: [[127, 0, 0, 4]] },
}

/** A resolver whose only sources are a DNS server on loopback, a small hosts file and a stub for the system. */
async function setUp(t) {
  const asked = []
  const server = createSocket('udp4').on('message', (query, { port }) => {
    const end = query.indexOf(0, 12) + 5
    const label = query.toString('latin1', 13, 13 + query[12]).toLowerCase()
    const type = query.readUInt16BE(end - 4)
    if (type === A) asked.push(label)
    const records = ZONE[label] ? ZONE[label][type] : []
    if (label.startsWith('slow') || !records) return
    const code = ZONE[label] ? NO_ERROR : label === 'failing' ? SERVER_FAILURE : NO_SUCH_NAME
    const header = [query[0], query[1], 0x81, 0x80 | code, 0, 1, 0, records.length, 0, 0, 0, 0]
    const answers = records.flatMap((data) => [0xc0, 12, 0, type, 0, 1, 0, 0, 0, 30, 0, data.length, ...data])
    server.send(Buffer.from([...header, ...query.subarray(12, end), ...answers]), port, '127.0.0.1')
  })
  await once(server.bind(0, '127.0.0.1'), 'listening')
  const systemAsked = []
  const resolver = new NameResolver({
    servers: [`127.0.0.1:${server.address().port}`],
    hostsFile: `${t.testdir({ hosts: '# 127.0.0.8 old\r\n127.0.0.9\tPinned.example.com alias # old\r\n::1 alias\n' })}/hosts`,
    system: async (name) => {
      systemAsked.push(name)
      if (name === 'old') throw Object.assign(new Error('unknown'), { code: 'ENOTFOUND' })
      return [{ address: '127.0.0.7' }]
    },
  })
  t.teardown(() => {
    resolver.close()
    server.close()
  })
  return { resolver, asked, systemAsked }
}

t.test('answers are shared and cached, "no such name" too', async (t) => {
  const { resolver, asked, systemAsked } = await setUp(t)
  const names = ['both', 'both', 'six', 'four', 'dead']
  for (let round = 0; round < 2; round++) {
    const [both, again, ...others] = await Promise.all(names.map((name) => resolver.resolve(`${name}.example.com`)))
    t.same([both, again], Array(2).fill(['127.0.0.1', '::1', '127.0.0.2']))
    t.same(others, [['::1'], ['127.0.0.4'], []])
  }
  t.same([asked.sort((a, b) => a.localeCompare(b)), systemAsked], [['both', 'dead', 'four', 'six'], []])
})

t.test("a server's failure is not taken for a missing name", async (t) => {
  const { resolver } = await setUp(t)
  await t.rejects(resolver.resolve('failing.example.com'), { code: 'ESERVFAIL' })
})

t.test('local names', async (t) => {
  const { resolver, asked, systemAsked } = await setUp(t)
  t.same(await resolver.resolve('pinned.example.com.'), ['127.0.0.9'])
  t.same(await resolver.resolve('alias'), ['127.0.0.9', '::1'])
  t.same(await resolver.resolve('app.localhost'), ['127.0.0.1', '::1'])
  t.same(await resolver.resolve('old'), [])
  for (const name of ['wiki', 'printer.local', 'db.staging']) t.same(await resolver.resolve(name), ['127.0.0.7'])
  t.same([asked, systemAsked], [['db'], ['old', 'wiki', 'printer.local', 'db.staging']])
})

t.test('slow names hold up no other, and closing ends them', async (t) => {
  const { resolver, asked } = await setUp(t)
  let ended = 0
  const slow = Array.from({ length: 40 }, (_, i) => resolver.resolve(`slow${i}.example.com`).catch(() => ended++))
  await until(() => asked.length >= 40)
  t.same([await resolver.resolve('six.example.com'), ended], [['::1'], 0])
  resolver.close()
  await Promise.all(slow)
  t.equal(ended, 40)
})

t.test('the client reaches localhost through its own resolver', async (t) => {
  const site = await serve(t, (_, response) => response.end('ok'))
  t.equal(outcome(await open(t, { lookup: undefined }).get(`http://app.localhost:${site.port}/`)), 'ok')
})
