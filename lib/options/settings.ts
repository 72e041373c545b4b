import { inspect } from 'node:util'
import { CrawlError, messageOf } from '../errors.js'
import { isSpecialFile } from '../files.js'
import { type CrawlOptions, OPTIONS, type Option, type Settings } from './options.js'

export const declared: ReadonlyMap<string, Option> = new Map(Object.entries(OPTIONS))

/** Checks the options that are given, and leaves the others out. */
export function readOptions(options: CrawlOptions): Partial<Settings> {
  const settings: Record<string, unknown> = {}
  for (const [name, given] of Object.entries(options)) {
    const option = declared.get(name)
    if (!option) throw new CrawlError('BAD_OPTION', `There is no option "${name}". Check its spelling.`)
    if (given === undefined || given === null) continue
    try {
      settings[name] = option.kind.parse(given as never)
    } catch (error) {
      const shown = option.secret ? '' : `, not ${inspect(given, { breakLength: Infinity })}`
      throw new CrawlError('BAD_OPTION', `\`${name}\` must be ${messageOf(error)}${shown}.`)
    }
  }
  return settings
}

const DEFAULTS = readOptions(Object.fromEntries([...declared].map(([name, option]) => [name, option.default])))

const EXCLUSIVE: [keyof Settings, keyof Settings][] = [
  ['seedsOnly', 'sitemaps'],
  ['seedsOnly', 'assets'],
  ['seedsOnly', 'checkExternal'],
  ['fresh', 'retryFailed'],
  ['refresh', 'retryFailed'],
]

export function settingsFrom(options: CrawlOptions): Settings {
  const settings = { ...DEFAULTS, ...readOptions(options) } as Settings
  for (const [one, other] of EXCLUSIVE) {
    if (settings[one] && settings[other]) {
      throw new CrawlError('BAD_OPTION', `\`${one}\` and \`${other}\` cannot be used together. Leave one out.`)
    }
  }
  const { output } = settings
  if (output !== undefined && output !== '-' && !isSpecialFile(output)) settings.state ??= `${output}.state`
  for (const name of ['refresh', 'retryFailed'] as const) {
    if (settings[name] && settings.state === undefined) {
      throw new CrawlError('BAD_OPTION', `\`${name}\` needs a stored crawl. Name it with \`state\` or \`output\`.`)
    }
  }
  return settings
}
