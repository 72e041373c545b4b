import { spawnSync } from 'node:child_process'
import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs'
import { Writable } from 'node:stream'
import t from 'tap'
import { openCrawl } from '../../dist/index.js'
import { audit } from '../support/crashes.js'
import { BIN, runCollect, scratch, start, startCollect, until } from '../support/run.js'
import { serve, tree } from '../support/site.js'

const WHOLE = { lost: 0, repeated: 0, torn: 0 }

async function halfDone(t) {
  const site = await serve(t, tree(40))
  const path = scratch(t)
  const file = path('out.ndjson')
  const run = async (options, destination) => {
    const crawl = await openCrawl({ output: file, ...options })
    await crawl.run([site.url()], destination).finally(() => crawl.close())
  }
  await run({ maxPages: 20 })
  return { site, path, file, state: `${file}.state`, run }
}

const OUTPUT_DAMAGE = {
  'has been deleted': (file) => rmSync(file),
  'has been shortened from': (file) => truncateSync(file, 0),
  'has been shortened': (file) => truncateSync(file, 900),
  'has been edited': (file) => writeFileSync(file, readFileSync(file, 'utf8').replace('Page 9', 'Page nine')),
  'has grown past': (file) => appendFileSync(file, 'my own note\n'),
  'no longer begins as this crawl wrote it': (file) => writeFileSync(file, 'precious\n'.repeat(1000)),
}

for (const [message, damage] of Object.entries(OUTPUT_DAMAGE)) {
  t.test(`an output that ${message}: named, untouched, and resumed once mended`, async (t) => {
    const { site, file, run } = await halfDone(t)
    const good = readFileSync(file)
    damage(file)
    const content = () => existsSync(file) && readFileSync(file, 'utf8')
    const before = content()
    await t.rejects(run(), { code: /^OUTPUT_/, message: new RegExp(message) })
    t.same([content(), site.paths().length], [before, 20])
    writeFileSync(file, good)
    await run()
    t.same(audit(file, 40), WHOLE)
  })
}

t.test('an output may move with its state, but not be swapped half-way', async (t) => {
  const { path, file, state, run } = await halfDone(t)
  await t.rejects(run({ state, output: path('other.ndjson') }), { code: 'OPTION_CHANGED', message: /out\.ndjson/ })
  await t.rejects(run({}, new Writable({ objectMode: true })), { code: 'OPTION_CHANGED' })
  renameSync(file, path('moved.ndjson'))
  renameSync(state, path('moved.ndjson.state'))
  await run({ output: path('moved.ndjson') })
  t.same(audit(path('moved.ndjson'), 40), WHOLE)
})

t.test('an output deleted under a running crawl stops it', async (t) => {
  const site = await serve(t, tree(5000, { delay: 5 }))
  const file = scratch(t)('out.ndjson')
  const child = startCollect(t, ['-o', file, site.url()])
  await until(() => site.paths().length > 10)
  rmSync(file)
  t.match(await child.done, { code: 1, stderr: /has been deleted/ })
})

t.test('stdout that > has emptied is refused, and >> goes on', async (t) => {
  const site = await serve(t, tree(40))
  const path = scratch(t)
  const run = (flags, ...args) => {
    const stdout = openSync(path('out'), flags)
    return runCollect(t, ['--state', path('job'), ...args, site.url()], { stdio: ['pipe', stdout, 'pipe'] }).finally(
      () => closeSync(stdout),
    )
  }
  await run('w', '-n', '10')
  await run('a', '-n', '20')
  t.same(audit(path('out'), 20), WHOLE)
  t.match(await run('w'), { code: 1, stderr: /emptied.*--fresh/ })
  await run('w', '--fresh')
  t.same(audit(path('out'), 40), WHOLE)
})

t.test('a refused first run leaves no state behind, and a state that cannot be made is named', async (t) => {
  const path = scratch(t)
  writeFileSync(path('mine'), 'precious')
  t.match(await runCollect(t, ['-o', path('mine'), '--fresh', 'localhost:1']), { code: 2 })
  await t.rejects(openCrawl({ state: path('mine/job') }), { code: 'WRITE_FAILED', message: /mine/ })
  if (existsSync('/proc/self')) await t.rejects(openCrawl({ output: '/proc/none/out' }), { code: 'WRITE_FAILED' })
  t.same(readdirSync(path()), ['mine'])
})

t.test('a state that is locked, newer or damaged is named, and opens once mended', async (t) => {
  const { path, file, state, run } = await halfDone(t)
  const holder = await openCrawl({ state })
  await t.rejects(run({ fresh: true }), { code: 'STATE_LOCKED' })
  await holder.close()

  const marker = readFileSync(`${state}/crawlpipe.json`)
  writeFileSync(`${state}/crawlpipe.json`, '{"format":99}')
  await t.rejects(run(), { code: 'STATE_TOO_NEW' })
  writeFileSync(`${state}/crawlpipe.json`, marker)

  for (const name of ['CURRENT', readdirSync(`${state}/crawlpipe-db`).find((name) => name.endsWith('.ldb'))]) {
    renameSync(`${state}/crawlpipe-db/${name}`, path('away'))
    await t.rejects(run(), { code: 'STATE_DAMAGED' })
    renameSync(path('away'), `${state}/crawlpipe-db/${name}`)
  }
  await run()
  t.same(audit(file, 40), WHOLE)

  rmSync(`${state}/crawlpipe-db/CURRENT`)
  rmSync(file)
  await run({ fresh: true })
  t.same(audit(file, 40), WHOLE)
})

t.test("damage in the middle of the database's log is not passed over", async (t) => {
  const site = await serve(t, tree(1500, { delay: 2 }))
  const state = scratch(t)('job')
  await runCollect(t, ['--state', state, site.url()])
  const log = `${state}/crawlpipe-db/${readdirSync(`${state}/crawlpipe-db`).find((name) => name.endsWith('.log'))}`
  const bytes = readFileSync(log)
  writeFileSync(log, bytes.fill(7, bytes.length >> 1, (bytes.length >> 1) + 100))
  for (let again = 0; again < 2; again++) await t.rejects(openCrawl({ state }), { code: 'STATE_DAMAGED' })
})

t.test('a full device is named', { skip: !existsSync('/dev/full') }, async (t) => {
  const site = await serve(t, tree(40))
  const args = ['--state', scratch(t)('job'), site.url()]
  t.match(await runCollect(t, args, { stdio: ['pipe', openSync('/dev/full', 'w'), 'pipe'] }), {
    code: 1,
    stderr: /^collect: No space is left/,
  })
  t.equal((await runCollect(t, args)).records.length, 40)
})

const canMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', '/mnt']).status === 0

t.test(
  'a disk that fills, under the output or the state, loses nothing',
  { skip: !canMount && 'needs unshare' },
  async (t) => {
    const site = await serve(t, tree(1500, { delay: 1 }))
    const path = scratch(t)
    mkdirSync(path('disk'))
    const script = `mount -t tmpfs -o size=100k none disk; "$@"; echo $?; mount -o remount,size=9m disk; "$@"; echo $?; cp "$OUT" result`
    for (const [OUT, state] of [
      ['disk/out', 'job'],
      ['out', 'disk/job'],
    ]) {
      const command = [process.execPath, BIN, '-q', '-o', OUT, '--state', state, site.url()]
      const { stdout, stderr } = await start(t, ['unshare', '-rm', 'sh', '-c', script, 'sh', ...command], {
        cwd: path(),
        env: { OUT },
      }).done
      t.match([stdout, stderr], ['1\n0\n', /^collect: No space is left to write disk\/.*\n$/])
      t.same(audit(path('result'), 1500), WHOLE)
    }
  },
)
