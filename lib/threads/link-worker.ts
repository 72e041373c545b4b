import { threadId } from 'node:worker_threads'
import { type PageReading, type ReadTask, readPage } from '../page/read.js'
import { type Batch, bodiesOf, replyTo } from './page-pool.js'
import { type UrlUpdate, UrlWriter } from './url-code.js'

export interface LinkReply {
  threadId: number
  update: UrlUpdate
  /** Each with the number of its links in place of them. */
  readings: (Omit<PageReading, 'links'> & { links: number })[]
  /** The links of all the pages, in order. */
  links: Int32Array
}

const writer = new UrlWriter()

export default function readBatch(batch: Batch<ReadTask>): unknown {
  const numbers: number[] = []
  const readings = bodiesOf(batch).map((body, index) => {
    const reading = readPage(body, batch.tasks[index] as ReadTask)
    for (const url of reading.links) numbers.push(writer.numberOf(url))
    return { ...reading, links: reading.links.length }
  })
  return replyTo(batch, {
    threadId,
    update: writer.update(),
    readings,
    links: new Int32Array(numbers),
  } satisfies LinkReply)
}
