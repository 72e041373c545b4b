// How much of a topic a crawl finds when it may fetch twice as many pages as the topic has.
// Usage: node test/bench/harvest.js ['tuning' | 'since tuned on' | 'held out']
import { execFile } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { promisify } from 'node:util'
import { BIN, parseLines, pathOf } from '../support/run.js'
import { TOPICS } from './harvest-topics.js'
import { median } from './measure.js'
import { serve } from './nginx.js'
import { siteRoot } from './sites.js'
import { check } from './targets.js'

const KINDS = [
  { inPaths: true, name: "topic's words in the paths", target: 0.95 },
  { inPaths: false, name: "topic's words not in the paths", target: 0.6 },
]

const percent = (share) => `${Math.round(100 * share)}%`

function pagesOf(site) {
  const files = readdirSync(siteRoot(site), { recursive: true })
  return files.filter((file) => file.endsWith('.html')).map((file) => `/${file}`)
}

/** The paths that the command fetches from a manual's front page. */
async function crawl(site, args) {
  const server = await serve(siteRoot(site))
  try {
    const command = [BIN, ...args, `${server.origin}/index.html`]
    const { stdout } = await promisify(execFile)(process.execPath, command, { maxBuffer: Infinity })
    return new Set(parseLines(stdout).map(pathOf))
  } finally {
    await server.stop()
  }
}

async function harvest({ set, inPaths, site, topic, section }) {
  const relevant = pagesOf(site).filter((path) => section.test(path))
  const shareFound = async (...args) => {
    const fetched = await crawl(site, [...args, '--max-pages', String(2 * relevant.length)])
    return relevant.filter((path) => fetched.has(path)).length / relevant.length
  }
  const [found, breadthFirst] = [await shareFound('--topic', topic), await shareFound()]
  console.log(
    `${set}: ${site} "${topic}": ${percent(found)} of ${relevant.length} pages (breadth-first ${percent(breadthFirst)})`,
  )
  return { set, inPaths, found, breadthFirst }
}

function summary(label, results) {
  const [found, breadthFirst] = ['found', 'breadthFirst'].map((key) => median(results.map((result) => result[key])))
  return { found, text: `${label}: median ${percent(found)} (breadth-first ${percent(breadthFirst)})` }
}

const topics = TOPICS.filter(({ set }) => set === (process.argv[2] ?? set))
if (topics.length === 0) throw new Error(`No set of topics is called "${process.argv[2]}".`)
const results = []
for (const topic of topics) results.push(await harvest(topic))

for (const { inPaths, name, target } of KINDS) {
  const ofKind = results.filter((result) => result.inPaths === inPaths)
  for (const set of new Set(ofKind.map((result) => result.set))) {
    const ofSet = ofKind.filter((result) => result.set === set)
    console.log(`       ${summary(`${name}, ${set}`, ofSet).text}`)
  }
  if (ofKind.length === 0) continue
  const { found, text } = summary(`${name}, all ${ofKind.length}`, ofKind)
  check(`${text}, target ${percent(target)}`, found >= target)
}

const { topic, section } = TOPICS.find(({ site, inPaths }) => site === 'jdk' && !inPaths)
const pages = pagesOf('jdk')
const fetched = await crawl('jdk', ['--topic', topic])
const relevant = pages.filter((path) => section.test(path))
check(
  `with no budget, jdk "${topic}" ends after ${fetched.size} of ${pages.length} pages, ` +
    `with ${relevant.filter((path) => fetched.has(path)).length} of the ${relevant.length} relevant`,
  fetched.size < pages.length,
)
