import { Command, CommanderError, Option as Flag } from 'commander'
import { CrawlError, VERSION } from '../index.js'
import { readConfig } from './config.js'
import { type CrawlFlags, crawlCommand } from './crawl-command.js'
import { EXIT, UsageError } from './exit.js'
import { addOptionFlags, withFlagNames } from './flags.js'
import { reportCommand } from './report-command.js'
import { statusCommand } from './status-command.js'
import { printable } from '../display.js'

const EXAMPLES = `
Examples:
  collect https://example.com                  crawl a site, a JSON line a page
  cat seeds.txt | collect -o pages.ndjson      to a file; run it again to resume
  collect -d 2 --format urls example.com       list the URLs two links deep
  collect --seeds-only --seeds domains.txt     one record for each line
  collect --with markdown --scope prefix URL   a manual as Markdown
  collect --mirror copy --convert-links URL    a copy to read offline
  collect --each .item --select name=h2 -o items.csv URL

Times and sizes take units (500ms, 2m, 1MB); a bare time is seconds.
RE is a JavaScript regular expression, and a LIST has commas between its items.
Exit codes: 0 done, 1 could not go on, 2 wrong usage, 3 broken links,
130 or 143 stopped.`

const REFUSALS = new Set(['BAD_OPTION', 'OPTION_CHANGED', 'OUTPUT_NOT_OURS', 'NO_CRAWL'])

/** Otherwise the last would win, and the others' seeds be lost without a word. */
function onlySeedFile(path: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new UsageError('--seeds takes one file. For several: cat a.txt b.txt | collect')
  return path
}

/** Runs the command, and gives its exit code. */
export async function main(args: string[]): Promise<number> {
  let exitCode: number = EXIT.done
  // With nowhere to report to, the crawl goes on unheard.
  process.stderr.on('error', () => {})
  const program = new Command('collect')
    .description('Crawls from the given URLs, or from those on stdin, and writes a record for each page.')
    .argument('[url...]')
    .addOption(
      new Flag('--seeds <FILE>', 'read seeds from FILE: URLs, CSV rows or JSON lines')
        .argParser(onlySeedFile)
        .helpGroup('Input:'),
    )
    .addOption(new Flag('--config <FILE>', 'read options and seeds from JSON or YAML; flags win').helpGroup('Input:'))
    .enablePositionalOptions()
    .showHelpAfterError('See collect --help.')
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 'collect:')) })
    .exitOverride()
  addOptionFlags(program)
  program
    .optionsGroup('Messages:')
    .option('-q, --quiet', 'print only warnings and errors')
    .option('--fail-on-broken', 'exit with 3 if the crawl holds a broken link')
    .option('--log <FILE>', 'append messages, and a progress line every 10s, to FILE')
    .option('--metrics <PORT>', 'serve counts to Prometheus on 127.0.0.1')
    .version(VERSION, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .helpCommand('help [command]', 'print the help of a command')
    .addHelpText('after', EXAMPLES)
    .usage('[options] [url...]')
    .action(async (urls: string[], { config, ...given }: CrawlFlags & { config?: string }) => {
      const keys = program.options
        .map((flag) => flag.attributeName())
        .filter((key) => key !== 'config' && key !== 'version')
      const { seeds: listed, ...configured } = config === undefined ? {} : await readConfig(config, keys)
      const seeds = urls.length > 0 || given.seeds !== undefined ? urls : [listed ?? []].flat()
      exitCode = await crawlCommand(seeds, { ...configured, ...given }, () => program.help({ error: true }))
    })
  program
    .command('status')
    .description('show how a stored crawl stands, running or not')
    .argument('[DIR]', 'its state folder, or its output file')
    .option('--redis <URL>', 'the Redis of a shared crawl')
    .option('--name <NAME>', "the shared crawl's name")
    .option('--json', 'print it as JSON')
    .showHelpAfterError('See collect status --help.')
    .action(statusCommand)
  program
    .command('report')
    .description("make an HTML report of a crawl's records")
    .argument('<FILE>', 'the records, as NDJSON')
    .option('-o, --output <FILE>', 'write the page to FILE (default: stdout)')
    .option('--fail-on-broken', 'exit with 3 if there is a broken link')
    .showHelpAfterError('See collect report --help.')
    .action(async (path: string, flags: object) => {
      exitCode = await reportCommand(path, flags)
    })
  try {
    await program.parseAsync(args, { from: 'user' })
    return exitCode
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage
    if (!(error instanceof CrawlError || error instanceof UsageError)) throw error
    process.stderr.write(`collect: ${printable(withFlagNames(error.message))}\n`)
    return error instanceof UsageError || REFUSALS.has(error.code) ? EXIT.usage : EXIT.failed
  }
}
