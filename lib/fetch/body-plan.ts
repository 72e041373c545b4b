import type { Writable } from 'node:stream'
import { writeFailure } from '../errors.js'
import type { Entry } from '../frontier/frontier.js'
import { isText } from '../html/facts.js'
import type { BodyPlan, ResponseHead } from '../http/types.js'

/** A file that takes a body on its way to being saved. */
export interface Spool {
  path: string
  stream: Writable
}

export interface BodyNeeds {
  /** A browser makes its requests through the fetch, until this settles. */
  renderedUntil?: Promise<unknown>
  /** Hold every body in memory, not only text. */
  keepAll?: boolean
  /** Where a successful body goes if it is not held. */
  spool?: () => Spool
}

/** Decides what becomes of one response's body. */
export class BodyPlanner {
  spool: Spool | undefined

  constructor(
    private readonly entry: Entry,
    private readonly needs: BodyNeeds,
    /** An earlier attempt found it too large to hold. */
    private readonly isTooLarge: boolean,
  ) {}

  /** A request rejects only if the place for its body has failed. */
  readonly explain = (error: unknown): never => {
    throw this.spool ? writeFailure(this.spool.path, error) : error
  }

  plan({ status, contentType }: ResponseHead): BodyPlan {
    if (this.entry.kind === 'external') return { keep: false }
    const keep = !this.isTooLarge && (contentType === undefined || isText(contentType) || this.needs.keepAll === true)
    this.spool = keep || status >= 300 ? undefined : this.needs.spool?.()
    return { keep, copyTo: this.spool?.stream }
  }
}
