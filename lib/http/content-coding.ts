import { brotliDecompressSync, inflateRawSync, type Zlib } from 'node:zlib'
import { joined } from './response-head.js'
import type { ResponseHeaders } from './types.js'

export type Coding = 'gzip' | 'deflate' | 'br' | 'zstd'

const CODINGS = new Map<string, Coding>([
  ['gzip', 'gzip'],
  ['x-gzip', 'gzip'],
  ['deflate', 'deflate'],
  ['br', 'br'],
])
if (process.versions.zstd) CODINGS.set('zstd', 'zstd')

export const ACCEPT_ENCODING = [...new Set(CODINGS.values())].join(', ')

const PLAIN_GZIP_HEADER = 0x1f8b0800
const GZIP_HEADER_BYTES = 10
const GZIP_TRAILER_BYTES = 8

/** The codings to undo, outermost first. One that we do not know is taken for identity, as browsers do. */
export function codingsOf(headers: ResponseHeaders): Coding[] {
  const header = headers['content-encoding']
  const codings: Coding[] = []
  if (header === undefined) return codings
  for (const name of joined(header).toLowerCase().split(',')) {
    const coding = CODINGS.get(name.trim())
    if (coding) codings.push(coding)
  }
  return codings.reverse()
}

/**
 * Decodes the common case, a whole and well-formed gzip or brotli body, in one call.
 * For anything else, or more than `maxBytes`, it returns undefined and leaves the verdict to the streaming decoder.
 */
export function decodeAtOnce(coding: Coding | undefined, body: Buffer, maxBytes: number): Buffer | undefined {
  try {
    if (coding === 'br') return brotliDecompressSync(body, { maxOutputLength: maxBytes })
    if (coding !== 'gzip' || body.readUInt32BE(0) !== PLAIN_GZIP_HEADER) return undefined
    // The trailer gives the decoded size, so the output is allocated once and never copied.
    const size = body.readUInt32LE(body.length - 4)
    if (size > maxBytes) return undefined
    const deflated = body.subarray(GZIP_HEADER_BYTES)
    const options = { info: true, chunkSize: Math.max(size + 1, 64), maxOutputLength: size }
    const { buffer, engine } = inflateRawSync(deflated, options) as unknown as {
      buffer: Buffer
      engine: Zlib
    }
    return buffer.length === size && deflated.length - engine.bytesWritten === GZIP_TRAILER_BYTES ? buffer : undefined
  } catch {
    return undefined
  }
}
