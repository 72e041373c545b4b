import { accessSync, constants, createReadStream, existsSync, type Stats, statSync, writeFileSync } from 'node:fs'
import { crawlReport } from '../index.js'
import { EXIT, UsageError, usingFile } from './exit.js'
import { plural, printable } from '../display.js'

function statOf(path: string | undefined): Stats | undefined {
  return path !== undefined && existsSync(path) ? statSync(path) : undefined
}

export async function reportCommand(path: string, flags: { output?: string; failOnBroken?: boolean }): Promise<number> {
  const input = statOf(path)
  // It is read more than once, so a pipe will not do.
  if (!input?.isFile()) throw new UsageError(`${path} is not a file. Give the NDJSON file that a crawl wrote with -o.`)
  usingFile('report', 'read', () => accessSync(path, constants.R_OK))
  const output = statOf(flags.output)
  if (output?.ino === input.ino && output.dev === input.dev)
    throw new UsageError('-o names the records themselves. Choose another file.')

  const { html, pages, broken, badLines } = await crawlReport(() => createReadStream(path))
  if (pages === 0 && badLines > 0)
    throw new UsageError(`${path} holds no records. Crawl with -o FILE.ndjson, and give that file.`)
  if (flags.output === undefined) process.stdout.on('error', () => {}).write(html)
  else usingFile('-o', 'written', () => writeFileSync(flags.output!, html))
  const passedOver = badLines > 0 ? `, and ${plural(badLines, 'line')} that held no record` : ''
  process.stderr.write(`${printable(path)}: ${plural(pages, 'page')}, ${plural(broken, 'broken link')}${passedOver}.\n`)
  return flags.failOnBroken && broken > 0 ? EXIT.broken : EXIT.done
}
