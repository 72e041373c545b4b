import t from 'tap'
import { focusFrom } from '../../dist/topic/focus.js'

const SITE = 'http://site.test'
const from = (path, score, trail = { scent: 0, strayed: 1 }) => {
  const focus = focusFrom({ url: SITE + path, depth: 1, score, trail })
  return (link, linkScore = 0) => focus(new URL(link, SITE).href, linkScore)
}
const fromSeed = () => focusFrom({ url: `${SITE}/`, depth: 0, score: 0, trail: undefined })
const paths = (count) => Array.from({ length: count }, (_, n) => `/${n}`)

/** How far a chain of pages with these scores is followed from a seed. */
function followed(scores, linkScore = 0) {
  let lead = fromSeed()(`${SITE}/page`, linkScore)
  return scores.findIndex((score) => (lead = from('/page', score, lead.trail)('/page', linkScore)).givenUp)
}

await t.test('a link inherits more the closer it lies to a relevant page', async (t) => {
  const links = ['/a/b/tea-black', '/a/b/coffee', '/a/c/tea', '/d/tea', 'http://other.test/a/b/tea']
  t.strictSame(
    links.map((link) => from('/a/b/tea-green?from=/x/y', 1, { scent: 1, strayed: 1 })(link).trail.scent),
    [1, 0.715, 0.25, 0.11, 0.05],
  )
})

await t.test('evidence and the parent both raise a link', async (t) => {
  const priority = (score, linkScore) => from('/a', score)('/b', linkScore).priority
  t.ok(priority(0, 0) < priority(0, 0.3))
  t.ok(priority(0, 0.3) < priority(0.8, 0))
  t.ok(priority(0.8, 0) < priority(0, 1))
})

await t.test('a branch is given up at its fourth off-topic page in a row', async (t) => {
  t.equal(followed(Array(20).fill(0)), 3)
  t.equal(followed([0, 0, 0, 0.6, 0, 0, 0, 0.6, 0, 0, 0, 0, 0]), 11)
  t.equal(followed(Array(20).fill(0), 1), 7, 'promising links put that off, but not for ever')
  t.equal(followed(Array(500).fill(0.6)), -1)
})

await t.test("an off-topic index is not followed to its end, but a seed's links all are", async (t) => {
  const [index, seed] = [from('/a/index', 0), fromSeed()]
  const kept = paths(5000).filter((path) => !index(path).givenUp)
  t.strictSame(kept.slice(0, 32), paths(32))
  t.ok(kept.length < 100)
  t.notOk(index('/last', 1).givenUp)
  t.ok(paths(5000).every((path) => !seed(SITE + path, 0).givenUp))
})

await t.test('a small, fixed share of links explores', async (t) => {
  const leads = () => paths(3200).map((path) => from('/a', 0, { scent: 0, strayed: 4 })(path))
  const explorers = leads().filter(({ givenUp }) => !givenUp)
  t.ok(explorers.length > 70 && explorers.length < 130)
  const priorities = paths(3200).map((path) => from('/a', 0.8)(path).priority)
  const usual = Math.min(...priorities)
  t.equal(priorities.filter((priority) => priority > usual).length, explorers.length)
  t.strictSame(JSON.parse(JSON.stringify(leads())), leads())
})
