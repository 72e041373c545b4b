// Kills one crawl 200 times at random moments, start-up included, and then audits its file.
import { join } from 'node:path'
import fc from 'fast-check'
import { audit, crashRepeatedly } from '../support/crashes.js'
import { serve, tree } from '../support/site.js'
import { check, workFolder } from './targets.js'

const KILLS = 200
const PAGES = 3000
const seed = Number(process.argv[2] ?? Date.now() % 1e9)

const closers = []
const site = await serve({ teardown: (close) => closers.push(close) }, tree(PAGES, { delay: 5 }))
const folder = workFolder()
const totals = { kills: 0, crawls: 0, lost: 0, repeated: 0, torn: 0 }
// Many short crawls, so that kills also fall on the first start and on the last moments.
while (totals.kills < KILLS) {
  const file = join(folder, `${totals.crawls++}.ndjson`)
  const delays = fc.sample(fc.integer({ min: 30, max: 1000 }), {
    seed: seed + totals.crawls,
    numRuns: 14,
    unbiased: true,
  })
  totals.kills += await crashRepeatedly(['--per-host', '16', '-o', file, site.url()], delays)
  for (const [fault, count] of Object.entries(audit(file, PAGES))) totals[fault] += count
}
for (const close of closers) close()

console.log(`${totals.kills} kills over ${totals.crawls} crawls of ${PAGES} pages, seed ${seed}`)
for (const fault of ['lost', 'repeated', 'torn']) check(`${totals[fault]} ${fault}`, totals[fault] === 0)
