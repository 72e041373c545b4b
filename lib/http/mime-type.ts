import { MIMEType } from 'node:util'

export interface MimeType {
  essence: string | undefined
  charset: string | undefined
}

const UNKNOWN = new Set(['unknown/unknown', 'application/unknown'])
const LIST_ITEM = /(?:[^",]+|"(?:[^"\\]+|\\.?)*"?)+/gs
const HTML_START =
  /^[\t\n\f\r ]*<(?:!doctype html|html|head|script|iframe|h1|div|font|table|a|style|title|b|body|br|p|!--)[ >]/i
const SNIFFED_BYTES = 1445
/** Node's parser takes quadratic time over a run of spaces. */
const MAX_HEADER_LENGTH = 2048

let lastHeader = ''
let lastType: MimeType = { essence: undefined, charset: undefined }

/** The Fetch standard's "extract a MIME type". A type that says "unknown" has no essence. */
export function extractMimeType(header: string): MimeType {
  // Most responses repeat the previous one's header.
  if (header === lastHeader) return lastType
  let essence: string | undefined
  let charset: string | undefined
  let firstCharset: string | undefined
  for (const item of header.slice(0, MAX_HEADER_LENGTH).match(LIST_ITEM) ?? []) {
    const type = parse(item)
    if (!type || type.essence === '*/*') continue
    const ownCharset = type.params.get('charset') ?? undefined
    if (type.essence !== essence) firstCharset = ownCharset
    essence = type.essence
    charset = ownCharset ?? firstCharset
  }
  lastHeader = header
  lastType = { essence: essence && UNKNOWN.has(essence) ? undefined : essence, charset }
  return lastType
}

function parse(text: string): MIMEType | undefined {
  try {
    return new MIMEType(text)
  } catch {
    return undefined
  }
}

/** The HTML patterns of the MIME Sniffing standard, for a response of unknown type. */
export function looksLikeHtml(body: Buffer): boolean {
  return HTML_START.test(body.toString('latin1', 0, SNIFFED_BYTES))
}
