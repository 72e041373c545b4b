import assert from 'node:assert/strict'
import { setImmediate } from 'node:timers/promises'
import fc from 'fast-check'
import t from 'tap'
import { openFolder } from '../../dist/frontier/level/folder.js'
import { SortedQueue } from '../../dist/frontier/level/sorted-queue.js'
import { Store } from '../../dist/frontier/level/store.js'

const step = fc.tuple(
  fc.constantFrom('insert', 'insert', 'insert', 'take', 'take', 'finish', 'remove', 'wait'),
  fc.nat(9),
)

t.test('with a tiny head, changes made while rows are being read are neither lost nor repeated', async (t) => {
  const store = await Store.open(await openFolder(undefined))
  t.teardown(() => store.close())
  let seq = 0
  const property = fc.asyncProperty(fc.array(step, { minLength: 60, maxLength: 200 }), async (steps) => {
    const queue = new SortedQueue({ store, prefix: `q${seq++}\0`, from: undefined, capacity: () => 4, onLoad() {} })
    const [waiting, taken] = [[], []]
    const takeFirst = () => {
      taken.push(waiting.sort((a, b) => a.rank - b.rank || a.seq - b.seq).shift())
      assert.deepEqual(queue.take(), taken.at(-1))
    }
    for (const [action, n] of steps) {
      if (action === 'insert') queue.insert(waiting[waiting.push({ rank: n - 4, seq: seq++ }) - 1])
      else if (action === 'take' && queue.peek()) takeFirst()
      else if (action === 'finish' && taken.length > 0) queue.remove(taken.splice(n % taken.length, 1)[0])
      else if (action === 'remove' && waiting.length > 0) queue.remove(waiting.splice(n % waiting.length, 1)[0])
      else if (action === 'wait') await setImmediate()
    }
    while (!queue.drained) await (queue.peek() ? takeFirst() : setImmediate())
    assert.deepEqual(waiting, [])
  })
  await t.resolves(fc.assert(property, { seed: 1, numRuns: 100 }))
})
