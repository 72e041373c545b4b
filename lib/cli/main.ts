import { setFlagsFromString } from 'node:v8'
import { Command, CommanderError, Option as Flag } from 'commander'
import { CrawlError, VERSION } from '../index.js'
import { type CrawlFlags, crawlCommand } from './crawl-command.js'
import { EXIT, UsageError } from './exit.js'
import { addOptionFlags, withFlagNames } from './flags.js'
import { statusCommand } from './status-command.js'
import { printable } from './text.js'

const EXAMPLES = `
Examples:
  collect https://example.com                   crawl a site, a JSON line a page
  cat seeds.txt | collect -o pages.ndjson       to a file; run it again to resume
  collect -d 2 --format urls example.com        list the URLs two links deep
  collect --seeds-only --seeds domains.txt      one record for each line of a list

Times and sizes take units (500ms, 2m, 1MB); a bare time is seconds.
Exit codes: 0 done, 1 could not go on, 2 wrong usage, 130 or 143 stopped.`

const REFUSALS = new Set(['BAD_OPTION', 'OPTION_CHANGED', 'OUTPUT_NOT_OURS', 'NO_CRAWL'])

/** Runs the command, and gives its exit code. */
export async function main(args: string[]): Promise<number> {
  let exitCode: number = EXIT.done
  // undici's parser is WebAssembly. Optimising it costs more time and memory than any crawl wins back.
  setFlagsFromString('--liftoff-only')
  // With nowhere to report to, the crawl goes on unheard.
  process.stderr.on('error', () => {})
  const program = new Command('collect')
    .description('Crawls from the given URLs, or from those on stdin, and writes a record for each page.')
    .argument('[url...]')
    .addOption(new Flag('--seeds <FILE>', 'read seeds from FILE: URLs, CSV rows or JSON lines').helpGroup('Input:'))
    .enablePositionalOptions()
    .showHelpAfterError('See collect --help.')
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 'collect:')) })
    .exitOverride()
  addOptionFlags(program)
  program
    .optionsGroup('Messages:')
    .option('-q, --quiet', 'print only warnings and errors')
    .option('--log <FILE>', 'append messages, and a progress line every 10s, to FILE')
    .option('--metrics <PORT>', 'serve counts to Prometheus on 127.0.0.1')
    .version(VERSION, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .addHelpText('after', EXAMPLES)
    .usage('[options] [url...]')
    .action(async (urls: string[], flags: CrawlFlags) => {
      exitCode = await crawlCommand(urls, flags, () => program.help({ error: true }))
    })
  program
    .command('status')
    .description('show how a stored crawl stands, running or not')
    .argument('<DIR>', 'its state folder, or its output file')
    .option('--json', 'print it as JSON')
    .action(statusCommand)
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
