import { threadId } from 'node:worker_threads'
import { type PageReading, type ReadTask, readPage } from '../page/read.js'
import { type Batch, bodiesOf, replyTo, sayLoaded } from './page-pool.js'

/** A site's pages repeat the same links, so each URL is sent once, and afterwards only its number. */
export interface SentReading extends Omit<PageReading, 'links'> {
  /** The table of URLs goes on with `urls` from this number. At 0 it starts again. */
  from: number
  urls: string[]
  /** Where its links end among the reply's `numbers`. */
  end: number
}

export interface LinkReply {
  threadId: number
  readings: SentReading[]
  numbers: Int32Array
}

let sentTable: readonly string[] | undefined
let sent = 0
sayLoaded()

export default function readBatch(batch: Batch<ReadTask>): unknown {
  const numbers: number[] = []
  const readings = bodiesOf(batch).map((body, index): SentReading => {
    const { links, title, assets, base, nofollow, fingerprint, checksum } = readPage(body, batch.tasks[index]!)
    const from = links.table === sentTable ? sent : 0
    sentTable = links.table
    sent = sentTable.length
    for (let at = 0; at < links.numbers.length; at++) numbers.push(links.numbers[at]!)
    const urls = sentTable.slice(from)
    return { title, assets, base, nofollow, fingerprint, checksum, from, urls, end: numbers.length }
  })
  return replyTo(batch, { threadId, readings, numbers: new Int32Array(numbers) } satisfies LinkReply)
}
