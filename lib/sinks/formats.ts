import type { Settings } from '../options/options.js'
import { csvFormat } from './csv.js'
import type { Format } from './format.js'
import { ndjsonFormat, urlsFormat } from './line-formats.js'
import { warcFormat } from './warc.js'

/** The format that is named, else the one that the file's ending suggests. */
export function formatOf({ format, output = '' }: Partial<Pick<Settings, 'format' | 'output'>>): Format {
  const name = format ?? /\.(csv|warc)(\.gz)?$/.exec(output.toLowerCase())?.[1]
  if (name === 'warc') return warcFormat(!output.toLowerCase().endsWith('.warc'))
  return name === 'csv' ? csvFormat() : name === 'urls' ? urlsFormat() : ndjsonFormat()
}
