import t from 'tap'
import { isPlainlyPrivate, publicAddresses } from '../../dist/http/address-guard.js'
import { open, outcome, serve, traits } from './support.js'

// The hosts in these lists are only classified. Requests go to the test's own loopback server alone.
const PRIVATE = `127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1 192.0.2.1 224.0.0.1
  255.255.255.255 [::1] :: [fe80::1] fe80::1%eth0 [fd00::1] fec0::1 ff02::1 2001:db8::1 [::ffff:7f00:1] ::ffff:10.0.0.1
  ::7f00:1 64:ff9b::a00:1 64:ff9b:1::1 2002:c0a8:101::1 2001::1 localhost LOCALHOST. app.localhost intranet app
  printer.local db.internal site.test router.home.arpa`
const PUBLIC = `8.8.8.8 172.32.0.1 [2606:4700::1] ::ffff:8.8.8.8 64:ff9b::808:808 2002:808:808::1 example.com example.com.
  a_b.example.co.uk user.github.io localhost.example.org xn--e1afmkfd.xn--p1ai`

t.test('which hosts are plainly private', async (t) => {
  t.same(
    PRIVATE.split(/\s+/).filter((host) => !isPlainlyPrivate(host)),
    [],
  )
  t.same(PUBLIC.split(/\s+/).filter(isPlainlyPrivate), [])
})

t.test('of a mixed answer only the public addresses are used', async (t) => {
  t.same(publicAddresses('example.com', ['127.0.0.1', '8.8.8.8', '::1']), ['8.8.8.8'])
})

t.test('the address is checked, whatever leads to it', async (t) => {
  const site = await serve(t, (_, response) => response.end('ok'))
  const { get } = open(t, {
    lookup: async (name) => [name === 'mapped.example.com' ? '::ffff:127.0.0.1' : '127.0.0.1'],
  })
  for (const host of ['127.0.0.1', '[::ffff:7f00:1]', 'www.example.com', 'mapped.example.com']) {
    for (const scheme of ['http', 'https']) {
      const response = await get(`${scheme}://${host}:${site.port}/`, { allowPrivate: false })
      t.same(traits(response), ['PRIVATE_ADDRESS', { connected: false, permanent: true }], host)
    }
  }
  t.equal(site.sockets.length, 0)
  t.equal(outcome(await get(site.url)), 'ok')
  t.equal(outcome(await get(site.url, { allowPrivate: false })), 'PRIVATE_ADDRESS', 'an open connection is not lent')
})

t.test("the user's resolver", async (t) => {
  const failing = (code) => () => Promise.reject(Object.assign(new Error('no luck'), { code }))
  const cases = [
    [failing('ENOTFOUND'), true],
    [failing('EAI_AGAIN'), false],
    [async () => [], true],
    [async () => ['localhost'], true],
  ]
  const { port } = await serve(t, (_, response) => response.end('ok'))
  for (const [lookup, permanent] of cases) {
    t.same(traits(await open(t, { lookup }).get(`http://site.test:${port}/`)), ['DNS', { connected: false, permanent }])
  }
})
