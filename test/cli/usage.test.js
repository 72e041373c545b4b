import { existsSync, readdirSync, writeFileSync } from 'node:fs'
import t from 'tap'
import { OPTION_GROUPS } from '../../dist/index.js'
import { BIN, pathsOf, runCollect, scratch, start, startCollect, until } from '../support/run.js'
import { links, serve, tree } from '../support/site.js'

t.jobs = 2

const WRONG = [
  [['--deph', '2'], /unknown option '--deph'.*\n.*--depth/],
  [['--depth', '-1'], /--depth must be a whole number of 0 or more, not '-1'/],
  [['--timeout', 'soon'], /--timeout must be a time/],
  [['--max-bytes', '1TB'], /--max-bytes must be a size/],
  [['--with', 'links,body'], /--with must be one of/],
  [['-H', 'Bearer s3cret'], /^collect: --header must be in the form "Name: value"\.\n$/],
  [['--seeds', 'no-such-file'], /--seeds needs a file/],
  [['--refresh'], /--refresh needs --state or --output/],
  [['--select', 'a=p:nope'], /--select must be a CSS selector/],
  [['--match', 'a=('], /--match must be a regular expression/],
  [['--select', 'a=p', '--match', 'a[]=x'], /"a" twice/],
  [['127.0.0.1.txt'], /127.0.0.1.txt is a file name, not a URL.*--seeds/],
  [['--seeds', 'list.xlsx'], /Save list.xlsx as "CSV UTF-8"/],
  [['--seeds', 'a', '--seeds', 'b'], /--seeds takes one file/],
  [['--mirror'], /--mirror must be a path on this computer, not 'http:/],
]

t.test('a wrong flag or value is named, with exit 2 and no request', async (t) => {
  const site = await serve(t, {})
  for (const [args, message] of WRONG)
    t.match(await runCollect(t, [...args, site.url()]), { code: 2, stderr: message, stdout: /^$/ })
  t.same(site.requests, [])
})

t.test('report names a path that leads through a file', async (t) => {
  t.match(await runCollect(t, ['report', `${BIN}/x`]), { code: 2, stderr: /^collect: .*x is not a file/ })
})

t.test('the help has every flag, and examples', async (t) => {
  const { code, stdout } = await runCollect(t, ['--help'])
  const names = Object.values(OPTION_GROUPS).flatMap(Object.keys)
  t.same([code, names.filter((name) => !stdout.replaceAll('-', '').includes(name.toLowerCase()))], [0, []])
  t.match(stdout, /cat seeds.txt \| collect/)
  t.notMatch(stdout, /^.{81}/m)
})

t.test('a filter that matches nothing is pointed out', async (t) => {
  const site = await serve(t, { '/': '<p class="item">tea</p>' })
  const run = (each) => runCollect(t, ['--each', each, '--select', 'name=', site.url()])
  t.match(await run('.itme'), { code: 0, stderr: /Wrote 0 records.\nNo page matched --each/ })
  t.match(await run('.item'), { code: 0, stderr: /^Fetched 1 page.*\n$/ })
})

t.test('a device that is full is named', { skip: !existsSync('/dev/full') }, async (t) => {
  const site = await serve(t, { '/': links() })
  const { code, stderr } = await runCollect(t, ['-o', '/dev/full', site.url()])
  t.same([code, stderr], [1, 'collect: No space is left to write /dev/full. Free some, then run again to go on.\n'])
})

t.test('a stored crawl that has ended says what can be done next', async (t) => {
  const site = await serve(t, { '/': links(), '/down': { status: 500 } })
  const args = ['--retries', '0', '-o', scratch(t)('out.ndjson'), site.url()]
  t.match(await runCollect(t, args), { stderr: /^Fetched 1 page.*\n$/ })
  t.match(await runCollect(t, args), { stderr: /Nothing was left to fetch. Add --refresh/ })
  t.match(await runCollect(t, [...args, site.url('/down')]), { stderr: /add --retry-failed/ })
})

t.test('seeds come from a file and from arguments, and a bad line is only a warning', async (t) => {
  const site = await serve(t, { '/a': links('http://elsewhere.test/') })
  const file = scratch(t)('seeds.txt')
  writeFileSync(file, Buffer.from(`\ufeff${site.url('/a')}\r\nnot a seed\r\n`, 'utf16le'))
  const { code, records, stderr } = await runCollect(t, ['--seeds', file, site.url('/b')])
  t.same([code, pathsOf(records)], [0, ['/a', '/b']])
  t.match(stderr, /line 2 is not a seed.*\nFetched 2 pages.*\nBroken links: 1.\nSkipped: scope 1\.\n$/)
})

t.test('--format urls and --quiet give a plain list, and leave no temporary files', async (t) => {
  const site = await serve(t, tree(2))
  const temporary = scratch(t)()
  const { stdout, stderr } = await runCollect(t, ['-q', '--format', 'urls'], {
    input: site.url(),
    env: { TMPDIR: temporary },
  })
  t.same([stdout, stderr, readdirSync(temporary)], [`${site.url()}\n${site.url('/1')}\n`, '', []])
})

t.test('--with adds fields', async (t) => {
  const site = await serve(t, { '/': { headers: { 'x-a': 'b' }, body: links('/x#y') } })
  const { records } = await runCollect(t, ['-d0', '--with', 'links,html', '--with', 'headers', site.url()])
  t.match(records, [{ links: [site.url('/x')], html: links('/x#y'), headers: { 'x-a': 'b' } }])
})

t.test('a limit ends the crawl though stdin stays open', async (t) => {
  const site = await serve(t, tree(50))
  const child = startCollect(t, ['-n', '5'], { input: null })
  child.stdin.write(`${site.url()}\n`)
  const { code, records } = await child.done
  t.same([code, records.length], [0, 5])
})

t.test('a closed pipe ends it quietly', async (t) => {
  const site = await serve(t, tree(100_000, { delay: 2 }))
  const child = startCollect(t, [site.url()])
  await until(() => child.printed.stdout)
  child.stdout.destroy()
  t.match(await child.done, { code: 0, stderr: /^$/ })
})

t.test('exit 1 when no seed answers', async (t) => {
  const site = await serve(t, {})
  site.close()
  t.match(await runCollect(t, ['--retries', '0', site.url()]), {
    code: 1,
    records: [{ status: null, error: { code: 'CONNECT' } }],
  })
})

t.test(
  'on a terminal: the usage with no seeds, and a live line with them',
  { skip: process.platform !== 'linux' },
  async (t) => {
    const site = await serve(t, { '/': links('/slow'), '/slow': { status: 429, headers: { 'retry-after': '3' } } })
    const onTerminal = (args) =>
      start(t, ['script', '-qec', `"${process.execPath}" "${BIN}" ${args}`, '/dev/null'], {
        cwd: scratch(t)(),
        input: null,
      }).done
    t.match(await onTerminal(''), { code: 2, stdout: /Usage: collect/ })
    const { stdout } = await onTerminal(`--retries 1 -o out.ndjson ${site.url()}`)
    t.match(stdout, /1 fetched, 1 queued, 0 failed, [\d.]+\/s, waiting [\d.]+s for 127.0.0.1/)
  },
)
