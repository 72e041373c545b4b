import t from 'tap'
import { openFolder } from '../../dist/frontier/level/folder.js'
import { Store } from '../../dist/frontier/level/store.js'
import { UrlRows } from '../../dist/frontier/level/url-rows.js'
import { until } from '../support/run.js'

t.test('the filter spares new URLs a read, and hides none stored before, during or after its making', async (t) => {
  const store = await Store.open(await openFolder(undefined))
  t.teardown(() => store.close())
  let reads = 0
  const get = store.get.bind(store)
  store.get = (key) => (reads++, get(key))
  const urlOf = (seq) => `http://a.test/${seq}`
  for (let seq = 0; seq < 3000; seq++) new UrlRows(store, 0).put(urlOf(seq), { seq })

  const rows = new UrlRows(store, 3000)
  let stored = 3000
  const readsInAdding = (count) => {
    const before = reads
    for (const end = stored + count; stored < end; stored++)
      if (!rows.get(urlOf(stored))) rows.put(urlOf(stored), { seq: stored })
    return reads - before
  }
  t.equal(readsInAdding(21_000), 21_000)
  await until(() => readsInAdding(100) < 5)
  const lost = Array.from({ length: stored }, (_, seq) => seq).filter((seq) => rows.get(urlOf(seq))?.seq !== seq)
  t.same(lost, [])
})
