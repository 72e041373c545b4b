export type ErrorCode =
  | 'BAD_OPTION'
  | 'OPTION_CHANGED'
  | 'OUTPUT_NOT_OURS'
  | 'OUTPUT_CHANGED'
  | 'NO_CRAWL'
  | 'STATE_LOCKED'
  | 'STATE_DAMAGED'
  | 'STATE_TOO_NEW'
  | 'DISK_FULL'
  | 'WRITE_FAILED'
  | 'REDIS_FAILED'
  | 'NOT_INSTALLED'
  | 'BAD_PIPELINE'
  | 'TICKET_LOST'

/**
 * A fault that stops a crawl; a page that fails is a record instead.
 * Messages name options in backticks, as in `maxPages`, and the command shows those as flags.
 */
export class CrawlError extends Error {
  override name = 'CrawlError'

  constructor(
    readonly code: ErrorCode,
    message: string,
    cause?: unknown,
  ) {
    super(message, { cause })
  }
}

/** OpenSSL's messages hold source paths and line breaks; its `reason` is the readable part. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error)
  const { reason } = error as { reason?: unknown }
  return typeof reason === 'string' ? reason : error.message || codeOf(error)
}

/** Empty if it has none. */
export function codeOf(error: unknown): string {
  const code = (error as { code?: unknown } | undefined)?.code
  return typeof code === 'string' ? code : ''
}

/** Explains a failed write to `path`, which both Node and LevelDB report only in their own terms. */
export function writeFailure(path: string, cause: unknown): CrawlError {
  if (cause instanceof CrawlError) return cause
  const reason = messageOf(cause)
  return /no space left|quota exceeded|EDQUOT/i.test(reason)
    ? new CrawlError('DISK_FULL', `No space is left to write ${path}. Free some, then run again to go on.`, cause)
    : new CrawlError('WRITE_FAILED', `Cannot write ${path} (${reason}). Mend that, then run again to go on.`, cause)
}
