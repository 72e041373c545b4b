// The contract between an attempt and whatever carries it: HTTP/1.1, HTTP/2, the lenient reader or a user's dispatcher.
import type { ResponseHeaders, Upload } from './types.js'

export const MAX_HEAD_BYTES = 256 * 1024
export const IDLE_CONNECTION_MS = 30_000

/** One request, and the listener for its response. `onEnd`, `onError`, `onStale` and `onSloppy` each end a transfer. */
export interface Exchange {
  readonly origin: string
  /** The path and query. */
  readonly path: string
  readonly headers: Record<string, string>
  readonly upload?: Upload | undefined
  readonly allowPrivate: boolean
  onConnecting(transfer: Transfer): void
  onConnected(transfer: Transfer): void
  /** The request is leaving. */
  onSend(): void
  /** The server sent something, so it is not silent. */
  onActivity(): void
  onHead(status: number, statusText: string, headers: ResponseHeaders): void
  /** Returns false to ask for a pause, until the transfer's `resume`. */
  onData(chunk: Buffer): boolean
  onEnd(): void
  onError(error: unknown): void
  /** A reused connection was lost before any of the response came. */
  onStale(error: unknown): void
  /** A strict parser refused the response, which a browser may yet accept. */
  onSloppy(error: unknown): void
}

/** An exchange's hold on the work being done for it. */
export interface Transfer {
  /** While connecting, what is being waited for, such as "resolving example.com". */
  readonly stage?: string
  resume?(): void
  /** Stops the work and frees its socket or stream. The exchange hears no more of it. */
  cancel(): void
}

/** A connection that outlives its requests. */
export interface Connection {
  /** Whether it can take a request now. */
  readonly available: boolean
  /** When its last request ended, or undefined while it has one. */
  readonly idleSince: number | undefined
  send(exchange: Exchange): void
  destroy(): void
}
