import { readDocument } from '../../dist/html/document.js'
import { urlsOf } from '../../dist/html/link-cache.js'

export const ORIGIN = 'http://site.test'
export const PAGE = `${ORIGIN}/a/b/page`

export function read(markup, options = {}) {
  const defaults = { url: PAGE, encoding: 'utf-8', parser: 'scan', assets: false, robotsName: 'testbot' }
  const document = readDocument(Buffer.from(markup), { ...defaults, ...options })
  return { ...document, links: urlsOf(document.links) }
}

/** URLs on the page's own site as paths, for short expectations. */
export const paths = (urls) => urls.map((url) => url.replace(`${ORIGIN}/`, '/'))
