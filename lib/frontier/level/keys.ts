/**
 * The layout of the database. Values are JSON.
 *
 *   u ID                   a URL that has been seen: where it is queued, or how it ended
 *   q HOST \0 RANK SEQ     a queued entry
 *   w RANK SEQ             a host that has entries, in line by its best one
 *   h HOST                 a host's counts
 *   p SEQ                  a page that is explored and not yet delivered
 *   t TABLE \0 KEY         cookies, the sites that seeds name, the output's length and the like
 *   m                      the totals
 *   c SEQ                  commit 0, for good, and the latest commit
 *
 * RANK and SEQ are hexadecimal, of fixed width, so that keys sort as the numbers do.
 */
import type { Position } from '../frontier.js'
import { seqKey } from '../rules.js'

export const URLS = 'u'
export const LINE = 'w'
export const HOSTS = 'h'
export const PENDING = 'p'
export const TOTALS = 'm'
export const COMMITS = 'c'

export function queuePrefix(host: string): string {
  return `q${host}\0`
}

export function tablePrefix(name: string): string {
  return `t${name}\0`
}

/** In ASCII: `getSync` can cut a key short at a wider character, and UTF-8 makes all lone surrogates the same. */
export function tableKey(key: string): string {
  return key.replace(/[^ -~]|\\/g, (unit) => `\\${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

/** The first key past all that begin with `prefix`. */
export function after(prefix: string): string {
  return prefix.slice(0, -1) + String.fromCharCode(prefix.charCodeAt(prefix.length - 1) + 1)
}

const float = Buffer.alloc(8)
let lastRank = Number.NaN
let lastRankKey = ''

export function positionKey({ rank, seq }: Position): string {
  if (rank !== lastRank) {
    // The bytes of a double sort as it does once the sign is flipped, and for a negative one all the rest.
    float.writeDoubleBE(rank + 0)
    if (rank < 0) for (const [at, byte] of float.entries()) float[at] = ~byte
    else float[0] = float.readUInt8(0) | 0x80
    lastRank = rank
    lastRankKey = float.toString('hex')
  }
  return lastRankKey + seqKey(seq)
}
