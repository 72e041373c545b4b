import { cssLinks } from '../html/css.js'
import { readDocument } from '../html/document.js'
import type { Settings } from '../options/options.js'
import { Content } from './content.js'
import { contentOf } from './page.js'

export type ReadSettings = Pick<Settings, 'parser' | 'assets'> & { robotsName: string }

/** The content behind a record: what was fetched, unless the record brings `html` or a `body` of its own. */
export function contentBehind(record: object): Content {
  const fetched = contentOf(record)
  if (fetched && !(Object.hasOwn(record, 'html') && (record as { html: unknown }).html !== fetched.text)) return fetched
  const { url = '', html, body } = record as { url?: string; html?: unknown; body?: unknown }
  const given = html ?? body
  if (typeof given === 'string')
    return Object.assign(Content.ofText(fetched?.url ?? url, given, fetched?.head), { redirect: fetched?.redirect })
  return Buffer.isBuffer(given) ? Content.ofHtmlBytes(url, given) : (fetched ?? new Content(url, undefined, undefined))
}

/** Finds a page's title and links, and notes them on its content. */
export function readLinks(content: Content, { parser, assets, robotsName }: ReadSettings): void {
  const { url, body, head } = content
  content.links = []
  if (body && content.isHtml) {
    const xhtml = head?.contentType !== 'text/html'
    const refreshHeader = content.header('refresh')
    content.document = readDocument(body, {
      url,
      encoding: content.encoding,
      parser,
      assets,
      robotsName,
      xhtml,
      refreshHeader,
    })
    if (!content.isSuccess) return
    content.links = content.document.links
    if (assets) content.assets = content.document.assets
  } else if (assets && content.isSuccess && head?.contentType === 'text/css') {
    content.assets = cssLinks(content.text ?? '', url)
  }
}
