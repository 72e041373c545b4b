/** What a reader of a body must know of it besides its bytes. It is plain data, so that any thread can be given it. */
export interface PageFacts {
  url: string
  contentType: string | undefined
  /** From the header. */
  charset: string | undefined
}

export function isXhtml(contentType: string | undefined): boolean {
  return contentType === 'application/xhtml+xml'
}

export function isHtml(contentType: string | undefined): boolean {
  return contentType === 'text/html' || isXhtml(contentType)
}

export function isText(contentType: string): boolean {
  return /^text\/|[/+](json|xml|javascript|x-ndjson)$/.test(contentType)
}
