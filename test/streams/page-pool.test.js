import { existsSync, writeFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import t from 'tap'
import { PagePool } from '../../dist/threads/page-pool.js'
import { scratch } from '../support/run.js'

const POOL = new URL('../../dist/threads/page-pool.js', import.meta.url)

function poolOf(file, loading) {
  writeFileSync(
    file('worker.mjs'),
    `import { writeFileSync } from 'node:fs'
    import { replyTo, sayLoaded } from '${POOL}'
    ${loading}
    sayLoaded()
    export default (batch) => replyTo(batch, batch.tasks)`,
  )
  return new PagePool({ worker: pathToFileURL(file('worker.mjs')), threads: 1, batchSize: 1, unpack: (tasks) => tasks })
}

t.test('a thread is not stopped while it loads', async (t) => {
  const file = scratch(t)
  const pool = poolOf(file, `writeFileSync(${JSON.stringify(file('loaded'))}, '')`)
  await pool.close()
  t.ok(existsSync(file('loaded')))
})

t.test('threads that cannot start fail every page, and not the process', async (t) => {
  const pool = poolOf(scratch(t), "throw new Error('no room')")
  t.teardown(() => pool.close())
  for (const round of ['first', 'later']) {
    const results = await Promise.allSettled(Array.from({ length: 10 }, (_, n) => pool.run(Buffer.from('page'), n)))
    t.same(new Set(results.map(({ status }) => status)), new Set(['rejected']), `${round} pages`)
    if (round === 'first') t.equal(results[0].reason.message, 'no room')
  }
})
