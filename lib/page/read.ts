import { crc32 } from 'node:zlib'
import { type DocumentOptions, type HtmlDocument, readDocument } from '../html/document.js'
import { sniffEncoding } from '../html/encoding.js'
import { isXhtml, type PageFacts } from '../html/facts.js'

export type ReadTask = PageFacts & Omit<DocumentOptions, 'encoding' | 'xhtml'>

export interface PageReading extends HtmlDocument {
  checksum: number
}

/** All the work on an HTML body that every crawl needs. It takes and gives plain data, so any thread can do it. */
export function readPage(body: Buffer, task: ReadTask): PageReading {
  const { url, parser, assets, robotsName, refreshHeader, contentType } = task
  const encoding = sniffEncoding(body, task.charset, contentType)
  const xhtml = isXhtml(contentType)
  const document = readDocument(body, { url, encoding, parser, assets, robotsName, xhtml, refreshHeader })
  return Object.assign(document, { checksum: crc32(body) })
}
