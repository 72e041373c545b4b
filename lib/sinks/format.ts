/** Turns records into the bytes of a file. */
export interface Format {
  name: string
  /** What an empty file begins with, given its first record. */
  header?(first: unknown): string | Buffer
  encode(record: unknown): string | Buffer
}
