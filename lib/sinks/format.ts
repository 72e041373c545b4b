/** Turns records into the bytes of a file. */
export interface Format {
  name: string
  /** What an empty file begins with, given its first record. */
  header?(first: unknown): string | Buffer
  /** Hears how the file begins, when it is being continued. */
  resume?(start: Buffer): void
  /** It writes bodies of every type. */
  needsBodies?: boolean
  encode(record: unknown): string | Buffer
}
