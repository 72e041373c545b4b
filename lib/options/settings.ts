import { existsSync } from 'node:fs'
import { inspect } from 'node:util'
import { CrawlError, messageOf } from '../errors.js'
import { isFolder, isSpecialFile } from '../files.js'
import { type CrawlOptions, OPTIONS, type Option, type Settings } from './options.js'

function refuse(message: string): never {
  throw new CrawlError('BAD_OPTION', message)
}

export const declared: ReadonlyMap<string, Option> = new Map(Object.entries(OPTIONS))

/** Checks the options that are given, and leaves the others out. */
export function readOptions(options: CrawlOptions): Partial<Settings> {
  const settings: Record<string, unknown> = {}
  for (const [written, given] of Object.entries(options)) {
    const name = written === 'follow' && typeof given === 'function' ? 'followLink' : written
    const option = declared.get(name)
    if (!option) refuse(`There is no option "${name}". Check its spelling.`)
    if (given === undefined || given === null) continue
    try {
      settings[name] = option.kind.parse(given as never)
    } catch (error) {
      const shown = option.secret
        ? ''
        : `, not ${inspect(Array.isArray(given) && given.length === 1 ? given[0] : given, { breakLength: Infinity })}`
      refuse(`\`${name}\` must be ${messageOf(error)}${shown}.`)
    }
  }
  return settings
}

const DEFAULTS = readOptions(Object.fromEntries([...declared].map(([name, option]) => [name, option.default])))

const EXCLUSIVE: [keyof Settings, keyof Settings][] = [
  ['seedsOnly', 'sitemaps'],
  ['seedsOnly', 'assets'],
  ['seedsOnly', 'checkExternal'],
  ['seedsOnly', 'follow'],
  ...(['state', 'fresh', 'refresh', 'retryFailed', 'mirror', 'skipped', 'skipSimilar'] as const).map(
    (name): [keyof Settings, keyof Settings] => ['redis', name],
  ),
  ['fresh', 'retryFailed'],
  ['refresh', 'retryFailed'],
]

/** Options that mean nothing without one of some others. */
const DEPENDENT: [keyof Settings, ...(keyof Settings)[]][] = [
  ['refresh', 'state', 'output'],
  ['retryFailed', 'state', 'output'],
  ['convertLinks', 'mirror'],
  ['minScore', 'topic'],
  ['waitFor', 'render'],
  ['redis', 'name'],
  ['name', 'redis'],
  ['each', 'select', 'match'],
]

export function settingsFrom(options: CrawlOptions): Settings {
  const settings = { ...DEFAULTS, ...readOptions(options) } as Settings
  const { output } = settings
  const isFile = output !== undefined && output !== '-' && !isSpecialFile(output)
  if (isFile && !settings.redis) settings.state ??= `${output}.state`
  settings.order ??= settings.topic !== undefined || settings.priority ? 'best' : 'breadth'
  if (settings.convertLinks && !settings.seedsOnly) settings.assets = true
  return settings
}

function isSet(settings: Settings, name: keyof Settings): boolean {
  return [settings[name]].flat().some(Boolean)
}

export function refuseExclusive(settings: Settings): void {
  const clash = EXCLUSIVE.find((names) => names.every((name) => isSet(settings, name)))
  if (clash) refuse(`\`${clash.join('` and `')}\` cannot be used together. Leave one out.`)
}

export function checkTogether(settings: Settings): Settings {
  const has = (name: keyof Settings): boolean => isSet(settings, name)
  refuseExclusive(settings)
  for (const [name, ...others] of DEPENDENT) {
    if (has(name) && !others.some(has)) refuse(`\`${name}\` needs \`${others.join('` or `')}\` too.`)
  }
  const fields = [...settings.select, ...settings.match].map(({ name }) => name)
  const repeated = fields.find((name, at) => fields.indexOf(name) < at)
  if (repeated) refuse(`\`select\` and \`match\` name the field "${repeated}" twice. Give each a name of its own.`)
  if (settings.output !== undefined) checkOutput(settings.output, settings.format)
  if (settings.mirror !== undefined && existsSync(settings.mirror) && !isFolder(settings.mirror))
    refuse(`\`mirror\` must be a folder, and ${settings.mirror} is a file. Choose another name.`)
  return settings
}

function checkOutput(output: string, format: Settings['format']): void {
  if (isFolder(output))
    refuse(`\`output\` must be a file, and ${output} is a folder. To save pages as files, use \`mirror\`.`)
  if (/(?<!\.warc)\.gz$/i.test(output) && format !== 'warc')
    refuse('`output` ends in .gz, but only WARC is written compressed. Leave the .gz out, or pipe stdout to gzip.')
  if (/\.(?:xlsx?|ods|tsv)$/i.test(output) && format === undefined)
    refuse('`output` names a kind of table that is not written. End it in .csv, which spreadsheets open.')
}
