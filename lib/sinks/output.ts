/** What a crawl remembers of its output, stored in the same commit as the pages that the output holds. */
export interface OutputMark {
  /** Absolute. Absent where the records went to a stream that was writing a regular file, as `> out` does. */
  path?: string
  /** Tells that file from others, when there is no path. */
  identity?: string
  format?: string | undefined
  length: number
  /** The file's first bytes, in base64, stored before they are written. */
  head?: string | undefined
  /** A checksum of the last bytes before `length`. */
  tail?: number
  /** It was closed in good order, so anything past `length` is someone else's. */
  closed?: boolean
}

export interface History {
  mark: OutputMark | undefined
  /** The crawl starts over, so its file is emptied. */
  isFresh: boolean
  /** The run writes a new round of records, which need not follow the earlier ones in one file. */
  beginsRound: boolean
  /** Resolves once the mark is safe. */
  save(mark: OutputMark | undefined): Promise<void>
}

/** Where a sink puts records. */
export interface Output {
  readonly path?: string
  /** With no history, it belongs to no crawl. */
  open(history?: History): Promise<void>
  /** Returns a promise if the next record must wait. */
  write(record: unknown): Promise<void> | undefined
  /** Where the next record will begin. */
  readonly position: number
  /** Hands on whatever is buffered. */
  flush(): void
  /** Makes everything before `position` safe. */
  secure(position: number): Promise<OutputMark | undefined>
  /** Makes everything safe, for the last time. */
  finish(): Promise<OutputMark | undefined>
  destroy(error: Error | null): void
  onError: (error: Error) => void
}
