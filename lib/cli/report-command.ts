import { createReadStream, statSync, writeFileSync } from 'node:fs'
import { crawlReport } from '../index.js'
import { EXIT, UsageError } from './exit.js'
import { plural, printable } from './text.js'

export async function reportCommand(path: string, flags: { output?: string; failOnBroken?: boolean }): Promise<number> {
  const input = statSync(path, { throwIfNoEntry: false })
  // It is read more than once, so a pipe will not do.
  if (!input?.isFile()) throw new UsageError(`${path} is not a file. Give the NDJSON file that a crawl wrote with -o.`)
  const output = flags.output === undefined ? undefined : statSync(flags.output, { throwIfNoEntry: false })
  if (output?.ino === input.ino && output.dev === input.dev)
    throw new UsageError('-o names the records themselves. Choose another file.')

  const { html, pages, broken, badLines } = await crawlReport(() => createReadStream(path))
  if (pages === 0 && badLines > 0) throw new UsageError(`${path} holds no records. A report needs the ndjson format.`)
  try {
    if (flags.output === undefined) process.stdout.on('error', () => {}).write(html)
    else writeFileSync(flags.output, html)
  } catch (error) {
    throw new UsageError(`-o needs a file that can be written (${(error as Error).message}).`)
  }
  const passedOver = badLines > 0 ? `, and ${plural(badLines, 'line')} that held no record` : ''
  process.stderr.write(`${printable(path)}: ${plural(pages, 'page')}, ${plural(broken, 'broken link')}${passedOver}.\n`)
  return flags.failOnBroken && broken > 0 ? EXIT.broken : EXIT.done
}
