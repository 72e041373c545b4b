import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { ROOT, start } from './support/run.js'

const PRINTS = {
  'demo.js': /"url":"[^"]+\/zh","status":200.*"title":"茶店"/,
  'titles.js': /title: 'Brewing'/,
  'through2-stage.js': /\/guide\/","links":5}/,
  'custom-sink.js': /^{ '200': 10, '301': 1, '404': 1 }\n$/,
  'fetch-only.js': /^200 \S+\n404 \S+missing\n$/,
}

for (const name of readdirSync(join(ROOT, 'examples')).filter((name) => name !== 'demo-site.js')) {
  t.test(name, async (t) => {
    t.type(PRINTS[name], RegExp)
    t.match(await start(t, [process.execPath, join(ROOT, 'examples', name)]).done, { code: 0, stdout: PRINTS[name] })
  })
}
