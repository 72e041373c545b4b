import { crc32 } from 'node:zlib'
import { type DocumentOptions, type HtmlDocument, readDocument } from '../html/document.js'
import { sniffEncoding } from '../html/encoding.js'

export interface ReadTask extends Omit<DocumentOptions, 'encoding' | 'xhtml'> {
  contentType: string | undefined
  charset: string | undefined
}

export interface PageReading extends HtmlDocument {
  checksum: number
}

/** All the work on an HTML body that every crawl needs. It takes and gives plain data, so any thread can do it. */
export function readPage(body: Buffer, task: ReadTask): PageReading {
  const { url, parser, assets, robotsName, refreshHeader, contentType } = task
  const encoding = sniffEncoding(body, task.charset, contentType)
  const xhtml = contentType !== 'text/html'
  const document = readDocument(body, { url, encoding, parser, assets, robotsName, xhtml, refreshHeader })
  return Object.assign(document, { checksum: crc32(body) })
}
