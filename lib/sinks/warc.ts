import { gzipSync } from 'node:zlib'
import { CrawlError } from '../errors.js'
import type { ResponseHead } from '../http/types.js'
import { crypto } from '../lazy.js'
import type { Content } from '../page/content.js'
import { bodyMissing, contentOf, type PageRecord } from '../page/page.js'
import { authorityOf, targetOf, withoutFragment } from '../url/parts.js'
import { VERSION } from '../version.js'
import type { Format } from './format.js'

/** Within a few per cent of the default's size, in little more than half its time. */
const GZIP_LEVEL = 4
const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'
/** We hold the body decoded, so these no longer describe it. */
const FRAMING = /^(content-encoding|transfer-encoding|content-length)$/

type Fields = Record<string, string | number | undefined>

/** WARC 1.1: a response and a request for each page, and a metadata record for each failure. */
export function warcFormat(isGzipped: boolean): Format {
  const pack = (record: Buffer): Buffer => (isGzipped ? gzipSync(record, { level: GZIP_LEVEL }) : record)
  const written = new WeakSet<Content>()
  const info = Buffer.from(fieldLines({ software: `crawlpipe/${VERSION}`, format: 'WARC File Format 1.1' }))
  return {
    name: isGzipped ? 'warc' : 'warc, not gzipped',
    needsBodies: true,
    header: () =>
      pack(
        warcRecord(
          'warcinfo',
          { 'WARC-Date': new Date().toISOString(), 'Content-Type': 'application/warc-fields' },
          info,
        ),
      ),
    encode(batch) {
      const records = [batch].flat().flatMap((page) => {
        const content = contentOf(page)
        if (!content)
          throw new CrawlError('BAD_PIPELINE', 'A WARC file needs pages. Use stage() for a step that replaces them.')
        // With `each`, one page is several records.
        if (written.has(content)) return []
        written.add(content)
        return recordsOf(page as Partial<PageRecord>, content)
      })
      return Buffer.concat(records.map(pack))
    },
  }
}

function recordsOf({ fetchedAt = new Date().toISOString(), error }: Partial<PageRecord>, given: Content): Buffer[] {
  const content = given.served ?? given
  const { head, body } = content
  const url = withoutFragment(content.url)
  const about = { 'WARC-Target-URI': url, 'WARC-Date': fetchedAt }
  const failure = error
    ? [warcRecord('metadata', { ...about, 'Content-Type': 'application/json' }, Buffer.from(JSON.stringify({ error })))]
    : []
  if (!head) return failure
  if (!body && !error && content.wasDiscarded) throw bodyMissing('A WARC file')
  const id = recordId()
  const payload = body ?? Buffer.alloc(0)
  const response = {
    'WARC-Record-ID': id,
    ...about,
    'WARC-Payload-Digest': digest(payload),
    'WARC-Truncated': body ? undefined : error?.code === 'TOO_LARGE' ? 'length' : 'unspecified',
    'Content-Type': 'application/http; msgtype=response',
  }
  const request = { ...about, 'WARC-Concurrent-To': id, 'Content-Type': 'application/http; msgtype=request' }
  const asked = `GET ${targetOf(url)} HTTP/1.1\r\n${fieldLines({ host: authorityOf(url), ...content.publicRequestHeaders })}\r\n`
  return [
    warcRecord('response', response, Buffer.concat([responseHead(head, content, payload.length), payload])),
    warcRecord('request', request, Buffer.from(asked, 'latin1')),
    ...failure,
  ]
}

function responseHead({ status, statusText }: ResponseHead, content: Content, length: number): Buffer {
  const lines = Object.entries(content.publicHeaders ?? {}).flatMap(([name, values]) =>
    [values].flat().map((value) => fieldLines({ [FRAMING.test(name) ? `x-original-${name}` : name]: value })),
  )
  const reason = statusText.replace(/[^ -~]/g, '')
  return Buffer.from(`HTTP/1.1 ${status} ${reason}\r\n${lines.join('')}content-length: ${length}\r\n\r\n`, 'latin1')
}

function warcRecord(type: string, fields: Fields, block: Buffer): Buffer {
  const all = {
    'WARC-Type': type,
    'WARC-Record-ID': recordId(),
    ...fields,
    'WARC-Block-Digest': digest(block),
    'Content-Length': block.length,
  }
  return Buffer.concat([Buffer.from(`WARC/1.1\r\n${fieldLines(all)}\r\n`), block, Buffer.from('\r\n\r\n')])
}

function fieldLines(fields: Fields): string {
  const present = Object.entries(fields).filter(([, value]) => value !== undefined)
  return present.map(([name, value]) => `${name}: ${String(value).replace(/[\r\n]/g, ' ')}\r\n`).join('')
}

function recordId(): string {
  return `<urn:uuid:${crypto().randomUUID()}>`
}

/** SHA-1 in base 32, which is what archives' indexes compare. */
function digest(bytes: Buffer): string {
  const digits = BigInt(`0x${crypto().hash('sha1', bytes)}`)
    .toString(32)
    .padStart(32, '0')
  return `sha1:${digits.replace(/./g, (digit) => BASE32[Number.parseInt(digit, 32)] as string)}`
}
