// What every back end must do. `backEnd(t)` gives a function that opens, and opens again, one stored crawl.
import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { until } from '../support/run.js'

const OK = { outcome: { status: 200, bytes: 10 } }
const link = (path, more = {}, host = 'a.test') => ({
  entry: { url: `http://${host}/${path}`, rank: 1, depth: 1, seed: 'http://a.test/', ...more },
})
const nameOf = ({ url }) => url.split('/')[3]

async function claim(frontier) {
  let queue
  await until(() => (queue = frontier.claim()))
  return queue
}

async function take(queue) {
  while (!queue.peek() && !queue.drained) await sleep(0)
  return queue.drained ? undefined : queue.take()
}

async function exploreAll(frontier, queue) {
  const entries = []
  for (let entry = await take(queue); entry; entry = await take(queue)) {
    entries.push(entry)
    frontier.explore(queue, entry, OK)
  }
  frontier.release(queue)
  await frontier.commit()
  return entries
}

export function conformance(t, backEnd) {
  t.test('each URL is queued once, lowest rank first and then in order of arrival', async (t) => {
    const frontier = await (await backEnd(t))()
    frontier.add([link('c', { rank: 2 }), link('a'), link('b'), link('a'), link('z', { rank: -0.5 })])
    t.same((await exploreAll(frontier, await claim(frontier))).map(nameOf), ['z', 'a', 'b', 'c'])
    frontier.add([link('a')])
    await frontier.commit()
    frontier.endSeeds?.()
    await until(() => frontier.exhausted)
    t.match(frontier.totals, { queued: 0, fetched: 4, bytes: 40 })
  })

  t.test('a queued URL found by a shorter way or with a better score moves up', async (t) => {
    const frontier = await (await backEnd(t))()
    frontier.add([link('a', { rank: 2, depth: 2 }), link('b', { rank: 3, depth: 3 }), link('c', { rank: 4, depth: 2 })])
    frontier.add([link('b', { parent: 'near' }), link('c', { rank: 0, depth: 9, scored: true })])
    frontier.add([link('a', { rank: 0, depth: 5 })])
    const entries = await exploreAll(frontier, await claim(frontier))
    t.same(
      entries.map((entry) => [nameOf(entry), entry.depth, entry.parent]),
      [
        ['c', 2, undefined],
        ['b', 1, 'near'],
        ['a', 2, undefined],
      ],
    )
  })

  t.test('a host is claimed by one taker at a time, and keeps its counts and its sleep', async (t) => {
    const open = await backEnd(t)
    let frontier = await open()
    frontier.add([link('1'), link('2')])
    let queue = await claim(frontier)
    frontier.explore(queue, await take(queue), OK)
    t.equal(frontier.claim(), undefined)
    const wakeAt = Date.now() + 50
    frontier.sleep(queue, wakeAt)
    frontier.release(queue)
    await frontier.deliverAll(() => {})
    await frontier.close()
    frontier = await open()
    queue = await claim(frontier)
    t.match(queue.record, { queued: 1, pages: 1, wakeAt })
  })

  t.test('what was taken or explored, but not delivered, is queued again', async (t) => {
    const open = await backEnd(t)
    let frontier = await open()
    frontier.add(['delivered', 'explored', 'taken', 'waiting'].map((name) => link(name)))
    const queue = await claim(frontier)
    const [delivered, explored] = [await take(queue), await take(queue), await take(queue)]
    frontier.explore(queue, delivered, OK)
    frontier.explore(queue, explored, OK)
    frontier.deliver([delivered.seq])
    await frontier.close()
    frontier = await open()
    const again = await exploreAll(frontier, await claim(frontier))
    t.same(new Set(again.map(nameOf)), new Set(['explored', 'taken', 'waiting']))
    t.match(frontier.totals, { fetched: 4, queued: 0 })
  })

  t.test('a skipped URL is counted once, and may be let in later', async (t) => {
    const frontier = await (await backEnd(t))()
    const skip = (name, skipped) => ({ ...link(name), skipped })
    frontier.add([skip('a', 'scope'), skip('a', 'scope'), skip('b', 'depth'), skip('c', 'scope')])
    await frontier.commit()
    t.same(frontier.totals.skipped, { scope: 2, depth: 1 })
    frontier.add([link('a')])
    await frontier.requeue(({ entry, skipped }) => (skipped === 'depth' ? entry : undefined))
    t.same((await exploreAll(frontier, await claim(frontier))).map(nameOf), ['a', 'b'])
    t.same(frontier.totals.skipped, { scope: 1 })
  })

  t.test('a replaced entry keeps its identity, on whatever host', async (t) => {
    const frontier = await (await backEnd(t))()
    frontier.add([link('old')])
    const queue = await claim(frontier)
    frontier.replace(queue, await take(queue), link('new', {}, 'b.test').entry)
    frontier.release(queue)
    frontier.add([link('old')])
    t.match(await exploreAll(frontier, await claim(frontier)), [{ url: 'http://b.test/new', id: 'http://a.test/old' }])
    t.match(frontier.totals, { fetched: 1, queued: 0 })
  })

  t.test('tables survive a reopening', async (t) => {
    const open = await backEnd(t)
    const frontier = await open()
    frontier.table('one').put('key', { kept: true })
    await frontier.close()
    const reopened = await open()
    t.same(
      [await reopened.table('one').get('key'), await reopened.table('two').get('key')],
      [{ kept: true }, undefined],
    )
  })

  t.test('a queue far longer than its head stays in order while it is fed and drained', async (t) => {
    const frontier = await (await backEnd(t))()
    const ranks = fc.sample(fc.integer({ min: -50, max: 50 }), { seed: 7, numRuns: 14_000 })
    const model = ranks.map((rank, name) => ({ rank, name }))
    const add = (items) => frontier.add(items.map(({ rank, name }) => link(name, { rank })))
    const byRank = (a, b) => a.rank - b.rank || a.name - b.name
    let waiting = model.splice(0, 10_000)
    add(waiting)
    const queue = await claim(frontier)
    let misplaced = 0
    while (waiting.length > 0) {
      for (const expected of waiting.sort(byRank).splice(0, 1500)) {
        const entry = await take(queue)
        if (nameOf(entry) !== String(expected.name)) misplaced++
        frontier.explore(queue, entry, {})
      }
      const more = model.splice(0, 1000)
      add(more)
      await frontier.commit()
      waiting = waiting.concat(more)
    }
    t.same([misplaced, await take(queue)], [0, undefined])
  })
}
