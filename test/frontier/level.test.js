import { readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs'
import { relative } from 'node:path'
import t from 'tap'
import { LevelFrontier } from '../../dist/frontier/level/level-frontier.js'
import { runCollect, scratch } from '../support/run.js'
import { conformance } from './conformance.js'

conformance(t, (t) => {
  const state = scratch(t)('state')
  return async () => {
    const frontier = await LevelFrontier.open({ state })
    t.teardown(() => frontier.close())
    return frontier
  }
})

async function filled(t) {
  const state = scratch(t)('state')
  const frontier = await LevelFrontier.open({ state })
  for (let row = 1; row <= 3000; row++) {
    frontier.table('rows').put(`key ${row}`, row)
    if (row % 100 === 0) await frontier.commit()
  }
  await frontier.close()
  const folder = `${state}/crawlpipe-db`
  return { state, fileEnding: (ending) => `${folder}/${readdirSync(folder).find((name) => name.endsWith(ending))}` }
}

t.test('a refused second open, under any spelling, leaves the folder locked', async (t) => {
  const state = scratch(t)('state')
  const holder = await LevelFrontier.open({ state })
  for (const path of [state, relative('', state)])
    await t.rejects(LevelFrontier.open({ state: path }), { code: 'STATE_LOCKED' })
  t.match(await runCollect(t, ['--state', state]), { code: 1, stderr: /Another crawl is running/ })
  await holder.close()
})

t.test('keys in any script are found again, and kept apart', async (t) => {
  const keys = ['a\ud800', 'a\ud801', ...['', 'x', 'xx'].map((start) => start + '語'.repeat(60))]
  const frontier = await LevelFrontier.open({})
  const table = frontier.table('rows')
  for (const [index, key] of keys.entries()) table.put(key, index)
  await frontier.commit()
  t.same(await Promise.all(keys.map((key) => table.get(key))), [0, 1, 2, 3, 4])
  await frontier.close()
})

t.test('damage to the start of the log is named', async (t) => {
  const { state, fileEnding } = await filled(t)
  writeFileSync(fileEnding('.log'), readFileSync(fileEnding('.log')).fill(7, 100, 104))
  await t.rejects(LevelFrontier.open({ state }), { code: 'STATE_DAMAGED' })
})

t.test('a table file that was cut short is named', async (t) => {
  const { state, fileEnding } = await filled(t)
  await (await LevelFrontier.open({ state })).close()
  truncateSync(fileEnding('.ldb'), 8192)
  await t.rejects(LevelFrontier.open({ state }), { code: 'STATE_DAMAGED' })
})
