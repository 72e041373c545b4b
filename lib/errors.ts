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

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

export function codeOf(error: unknown): unknown {
  return (error as { code?: unknown } | undefined)?.code
}

/** Explains a failed write to `path`, which both Node and LevelDB report only in their own terms. */
export function writeFailure(path: string, cause: unknown): CrawlError {
  if (cause instanceof CrawlError) return cause
  const reason = messageOf(cause)
  return /no space left|quota exceeded|EDQUOT/i.test(reason)
    ? new CrawlError('DISK_FULL', `No space is left to write ${path}. Free some, then run again to go on.`, cause)
    : new CrawlError('WRITE_FAILED', `Cannot write ${path} (${reason}). Mend that, then run again to go on.`, cause)
}
