import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { ROOT } from './support/run.js'

const LIB = join(ROOT, 'lib')

t.test('a folder imports only from those below it in the table of docs/architecture.md', async (t) => {
  const table = readFileSync(join(ROOT, 'docs/architecture.md'), 'utf8').match(/^\| `\w+\/`.*?\|/gm)
  const order = table.join('').match(/\w+(?=\/)/g)
  const folders = readdirSync(LIB).filter((name) => !name.endsWith('.ts'))
  t.same(order.toSorted(), folders.toSorted())
  const upward = folders.flatMap((folder) =>
    readdirSync(join(LIB, folder), { recursive: true })
      .filter((file) => file.endsWith('.ts'))
      .flatMap((file) => [...readFileSync(join(LIB, folder, file), 'utf8').matchAll(/'(?:\.\.\/)+(\w+)\/[^']*'/g)])
      .filter(([, target]) => order.includes(target) && order.indexOf(target) < order.indexOf(folder))
      .map(([specifier]) => `${folder} imports ${specifier}`),
  )
  t.same(upward, [])
})
