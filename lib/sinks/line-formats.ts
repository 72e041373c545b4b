import type { Transform } from 'node:stream'
import { lazy } from '../lazy.js'
import type { Format } from './format.js'

const ndjson = lazy<typeof import('ndjson')>('ndjson')

/** JSON lets these through, but terminals obey some of them and line readers split on others. */
const UNSAFE = /[\x7f-\x9f\u2028\u2029]/g

export function ndjsonFormat(): Format {
  let lines: Transform | undefined
  let line = ''
  return {
    name: 'ndjson',
    encode(record) {
      // A flowing transform gives its result before `write` returns.
      lines ??= ndjson()
        .stringify()
        .on('data', (text: string) => (line = text))
      lines.write(record)
      return line.replace(UNSAFE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`)
    },
  }
}

export function urlsFormat(): Format {
  return { name: 'urls', encode: (record) => `${(record as { url?: string }).url ?? String(record)}\n` }
}
