/**
 * The layout of a shared crawl. Every key begins `crawlpipe:{NAME}:`, so that all lie under one hash tag.
 *
 *   urls             hash: ID -> JSON, its entry and whether it is queued or how it ended
 *   queue:HOST       sorted set: SEQ + ID, scored by rank
 *   turns            hash: HOST -> the id of the one job that stands for it
 *   unsent           hash: job id -> a turn that has yet to be handed to BullMQ
 *   pages, sleeps    hashes: HOST -> pages fetched; when it may next be asked
 *   penalties        hash: HOST -> the milliseconds between requests that it was slowed down to
 *   sizes            sorted set: HOST, scored by its URLs
 *   pending:WORKER   hash: SEQ -> ID, explored and not yet delivered
 *   workers          hash: WORKER -> `added` as it stood when the worker found nothing left to do, or -1
 *   credit           hash: WORKER -> pages that it may fetch, under a page limit
 *   receipt:WORKER   the number of its last request that changed rows; it expires
 *   totals           hash of counts, and `format`
 *   seq              the last SEQ given out
 *   table:NAME       hash of JSON
 *   hosts:*, deaths:*  BullMQ's two queues
 */
export const REDIS_FORMAT = 1

export function prefixOf(name: string): string {
  return `crawlpipe:{${name}}`
}

export type Command = [verb: string, key: string, ...args: (string | number)[]]
