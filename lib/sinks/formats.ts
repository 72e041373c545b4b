import type { Settings } from '../options/options.js'
import type { Format } from './format.js'
import { ndjsonFormat, urlsFormat } from './line-formats.js'

const FORMATS: Record<NonNullable<Settings['format']>, () => Format> = { ndjson: ndjsonFormat, urls: urlsFormat }

export function formatOf({ format }: Settings): Format {
  return FORMATS[format ?? 'ndjson']()
}
