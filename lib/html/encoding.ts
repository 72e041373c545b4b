import { lazy } from '../lazy.js'

const sniffing = lazy<typeof import('encoding-sniffer/sniffer')>('encoding-sniffer/sniffer')
const codecs = lazy<typeof import('@exodus/bytes/encoding.js')>('@exodus/bytes/encoding.js')

/** Browsers honour a `meta` that comes long after the 1,024 bytes that the standard asks of authors. */
const META_WINDOW = 256 * 1024
const USUAL_WINDOW = 1024
/** Enough for a byte order mark, too little for any declaration. */
const BOM_WINDOW = 3

export const CSS_CHARSET = /^@charset "([^"]*)";/
const UTF8_LABEL = /^utf-?8$/i
const XML_TYPE = /[/+]xml\s*(?:;|$)/i
const HTML_TYPE = /^\s*(?:text\/html\s*)?(?:;|$)/i
const FIRST_CHARSET_OR_COMMENT =
  /(<meta (?:charset=["']?|http-equiv="content-type" content="text\/html; ?charset=)utf-8["'>])|charset\s*=|<!--(?![^<>]*-->)/i

/**
 * The lower-case WHATWG name of a body's encoding. A byte order mark beats the header, which beats the document's own
 * declaration (`meta` in HTML, the XML declaration in XML, `@charset` in CSS); the default is UTF-8. No content type counts as HTML.
 */
export function sniffEncoding(
  body: Buffer,
  headerCharset: string | undefined,
  contentType: string | undefined,
): string {
  if (contentType === 'text/css') headerCharset ??= cssEncoding(body)
  const maxBytes = declarationWindow(body, contentType ?? '')
  if (isPlainlyUtf8(body, headerCharset, maxBytes)) return 'utf-8'
  const { Sniffer, ResultType } = sniffing()
  const sniffer = new Sniffer({ maxBytes, transportLayerEncodingLabel: headerCharset, defaultEncoding: 'utf-8' })
  // In pieces, because it would read on to `maxBytes` after it has its answer.
  for (let at = 0; at < Math.min(body.length, maxBytes); at += USUAL_WINDOW) {
    sniffer.write(body.subarray(at, at + USUAL_WINDOW))
    if (sniffer.resultType <= ResultType.META_TAG) break
  }
  return sniffer.encoding.toLowerCase()
}

/** What a sheet's `@charset` says. One that can be read as ASCII is not UTF-16, whatever it claims. */
export function cssEncoding(body: Buffer): string | undefined {
  const label = CSS_CHARSET.exec(body.toString('latin1', 0, USUAL_WINDOW))?.[1]
  return label === undefined ? undefined : sniffEncoding(body, label, 'text/css').replace(/^utf-16.*/, 'utf-8')
}

/** Decodes a whole body, without its byte order mark. */
export function decodeText(body: Buffer, encoding: string): string {
  const text = decodeBytes(body, 0, body.length, encoding)
  return text.startsWith('\ufeff') ? text.slice(1) : text
}

/** Decodes part of a body into a string of its own, which keeps nothing else alive. */
export function decodeBytes(body: Buffer, start: number, end: number, encoding: string): string {
  if (encoding === 'utf-8') return body.toString('utf8', start, end)
  if (encoding === 'replacement') return start < end ? '\ufffd' : ''
  return new (codecs().TextDecoder)(encoding, { ignoreBOM: true }).decode(body.subarray(start, end))
}

/** Decodes a body that arrives in pieces, without its byte order mark. */
export function pieceDecoder(encoding: string): (piece: Buffer) => string {
  const decoder = new (codecs().TextDecoder)(encoding)
  return (piece) => decoder.decode(piece, { stream: true })
}

/** How many bytes may hold the document's own declaration. */
function declarationWindow(body: Buffer, contentType: string): number {
  if (HTML_TYPE.test(contentType)) return META_WINDOW
  return XML_TYPE.test(contentType) ? body.subarray(0, USUAL_WINDOW).indexOf('>') + 1 || BOM_WINDOW : BOM_WINDOW
}

/** Spares most pages the sniffer and its import: they say UTF-8 in the usual way, or say nothing. */
function isPlainlyUtf8(body: Buffer, headerCharset: string | undefined, maxBytes: number): boolean {
  const mayBeUtf16 = body[0] === 0xfe || body[0] === 0xff || body[0] === 0 || body[1] === 0
  if (mayBeUtf16) return false
  if (headerCharset !== undefined) return UTF8_LABEL.test(headerCharset)
  if (FIRST_CHARSET_OR_COMMENT.exec(body.toString('latin1', 0, Math.min(maxBytes, USUAL_WINDOW)))?.[1]) return true
  return !/charset\s*=|^<\?xml/i.test(body.toString('latin1', 0, maxBytes))
}
