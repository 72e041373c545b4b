// HTTP/1 as browsers read it, for servers whose responses a strict parser refuses.
import { validateHeaderName, validateHeaderValue } from 'node:http'
import type { ByteReader } from './byte-reader.js'
import { MAX_HEAD_BYTES } from './exchange.js'
import { FetchError, headTooLarge } from './fetch-error.js'
import { addHeader, declaredLength, emptyHeaders, isChunked, joined, trimBlanks } from './response-head.js'
import type { ResponseHeaders } from './types.js'

const LF = 0x0a
const MAX_CHUNK_LINE_BYTES = 16 * 1024
/** Browsers look for "HTTP" a few bytes in, past a byte order mark or a stray line break. */
const MAX_LEADING_JUNK = 4
const STATUS_LINE = /^http\S*\s*(\d*)(.*)/is
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/

export interface RawHead {
  status: number
  statusText: string
  headers: ResponseHeaders
}

export function formatRequest(method: string, target: string, headers: Record<string, string>): Buffer {
  validateHeaderValue('request target', target)
  let text = `${method} ${target} HTTP/1.1\r\n`
  for (const [name, value] of Object.entries(headers)) {
    validateHeaderName(name)
    validateHeaderValue(name, value)
    text += `${name}: ${value}\r\n`
  }
  return Buffer.from(`${text}\r\n`, 'latin1')
}

/** Reads up to the end of the final head, past any informational ones. */
export async function readHead(input: ByteReader): Promise<RawHead> {
  let room = MAX_HEAD_BYTES
  const nextLine = async (): Promise<string> => {
    const line = await input.textUntil(LF, room).catch((error: unknown) => {
      throw error instanceof RangeError ? headTooLarge() : error
    })
    if (line === undefined) throw badResponse('the headers were cut short')
    room -= line.length + 1
    return line.endsWith('\r') ? line.slice(0, -1) : line
  }
  for (;;) {
    await skipToStatusLine(input)
    const [, digits, reason = ''] = STATUS_LINE.exec(await nextLine()) ?? []
    const lines: string[] = []
    for (let line = await nextLine(); line !== ''; line = await nextLine()) lines.push(line)
    const status = digits ? Number(digits) : 200
    if (status < 100 || status === 101 || status > 999)
      throw badResponse(`the status ${digits?.slice(0, 9)} is not valid`)
    if (status >= 200) return { status, statusText: trimBlanks(reason), headers: parseHeaders(lines) }
  }
}

async function skipToStatusLine(input: ByteReader): Promise<void> {
  const start = await input.peek(MAX_LEADING_JUNK + 'http'.length)
  if (start.length === 0) throw new Error('the connection was closed')
  const offset = start.toString('latin1').search(/http/i)
  if (offset === -1) throw badResponse('the response is not HTTP')
  await input.take(offset)
}

/** Joins folded lines, and passes over those that are not headers. */
function parseHeaders(lines: string[]): ResponseHeaders {
  const fields: [name: string, value: string][] = []
  for (const line of lines) {
    const previous = fields.at(-1)
    const colon = line.indexOf(':')
    if (previous && /^[ \t]/.test(line)) previous[1] += ` ${trimBlanks(line)}`
    else fields.push([trimBlanks(line.slice(0, Math.max(colon, 0))), line.slice(colon + 1)])
  }
  const headers = emptyHeaders()
  for (const [name, value] of fields) if (TOKEN.test(name)) addHeader(headers, name.toLowerCase(), trimBlanks(value))
  return headers
}

/** The body's bytes without their framing. Throws at once if the head frames it in two ways that disagree. */
export function readBody(input: ByteReader, { status, headers }: RawHead): AsyncIterable<Buffer> {
  const length = declaredLength(status, headers)
  if (length === undefined && isChunked(headers)) return readChunked(input)
  const lengths = new Set(joined(headers['content-length']).split(',').map(trimBlanks))
  if (lengths.size > 1) throw badResponse('the response has Content-Length headers that disagree')
  return readBytes(input, length ?? Infinity)
}

async function* readBytes(input: ByteReader, count: number): AsyncIterable<Buffer> {
  for (let left = count; left > 0; ) {
    const chunk = await input.read(left)
    if (!chunk && count === Infinity) return
    if (!chunk) throw new Error('the connection was closed')
    left -= chunk.length
    yield chunk
  }
}

async function* readChunked(input: ByteReader): AsyncIterable<Buffer> {
  for (;;) {
    const line = await input.textUntil(LF, MAX_CHUNK_LINE_BYTES)
    if (line === undefined) throw new Error('the last chunk is missing')
    if (trimBlanks(line) === '') continue
    const digits = /^\s*([\da-f]+)\s*(?:;|$)/i.exec(line)?.[1]
    const size = Number.parseInt(digits ?? '', 16)
    if (!Number.isSafeInteger(size)) throw badResponse('a chunk of the body has no valid size')
    if (size === 0) return
    yield* readBytes(input, size)
  }
}

function badResponse(message: string): FetchError {
  return new FetchError('BAD_RESPONSE', message)
}
