// How the options of a run relate to those that the stored crawl was last run with.
import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { CrawlError } from '../errors.js'
import type { CrawlOptions, Option, Settings } from './options.js'
import { declared, settingsFrom } from './settings.js'

/** The options worth remembering, as JSON. */
export function optionsToStore(options: CrawlOptions): CrawlOptions {
  // A function cannot be kept, but the order that it implies must be.
  const kept = Object.entries(options)
    .filter(([name, value]) => value !== undefined && declared.get(name)?.resume !== 'once')
    .map(([name, value]) => [name, declared.get(name)?.path ? resolve(value as string) : value])
  return JSON.parse(JSON.stringify({ ...(options.priority && { order: 'best' }), ...Object.fromEntries(kept) }, toJson))
}

function toJson(_key: string, value: unknown): unknown {
  if (value instanceof RegExp) return { source: value.source, flags: value.flags }
  return value === Infinity ? 'none' : value
}

export function inheriting(stored: CrawlOptions, options: CrawlOptions): CrawlOptions {
  return { ...stored, ...Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) }
}

function changed(stored: CrawlOptions, settings: Settings, resume: Option['resume']): (keyof Settings)[] {
  const before = settingsFrom(stored)
  const comparable = (of: Settings, name: keyof Settings): unknown =>
    declared.get(name)?.path && of[name] ? resolve(of[name] as string) : of[name]
  const names = [...declared.keys()] as (keyof Settings)[]
  return names.filter(
    (name) =>
      declared.get(name)?.resume === resume && !isDeepStrictEqual(comparable(before, name), comparable(settings, name)),
  )
}

export function refuseInconsistent(stored: CrawlOptions, settings: Settings): void {
  const [name] = changed(stored, settings, 'fixed')
  if (name === undefined) return
  const value = stored[name]
  const began =
    value === undefined ? `without \`${name}\`` : `with \`${name}\`${value === true ? '' : ` ${JSON.stringify(value)}`}`
  throw new CrawlError(
    'OPTION_CHANGED',
    `This crawl began ${began}, and a change would make its records inconsistent. Go on as it began, or start over with \`fresh\`.`,
  )
}

/** Limits and manners hold across workers only if all have the same. */
export function refuseDisagreement(stored: CrawlOptions, settings: Settings): void {
  const [name] = [...changed(stored, settings, 'selects'), ...changed(stored, settings, 'agreed')]
  if (name === undefined) return
  throw new CrawlError(
    'OPTION_CHANGED',
    `The other workers have another \`${name}\`. Leave it out to take theirs, or stop them all to change it.`,
  )
}

export function selectsOtherUrls(stored: CrawlOptions, settings: Settings): boolean {
  return changed(stored, settings, 'selects').length > 0
}
