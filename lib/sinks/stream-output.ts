import { fdatasync, fstatSync, type Stats } from 'node:fs'
import type { Writable } from 'node:stream'
import { finished } from 'node:stream/promises'
import { promisify } from 'node:util'
import { CrawlError, codeOf, writeFailure } from '../errors.js'
import { outputMoved } from './file-output.js'
import type { Format } from './format.js'
import type { History, Output, OutputMark } from './output.js'

const BATCH_LENGTH = 2 ** 15

/** Any Writable, which gets each record at least once. A record is safe when the stream has called back for it. */
export class StreamOutput implements Output {
  position = 0
  onError: (error: Error) => void = () => {}
  #text = ''
  #flushing: NodeJS.Immediate | undefined
  #written: Promise<void> = Promise.resolve()
  #isFull = false
  /** Kept through a run that writes elsewhere, so that the crawl still knows its file. */
  #earlierMark: OutputMark | undefined
  readonly #isStandard: boolean

  /** Records go to a stream in object mode as they are, and to any other in `format`. */
  constructor(
    private readonly stream: Writable,
    private readonly format: Format,
    /** Set if it is we who opened the stream, and so must explain its errors. */
    private readonly device?: string,
  ) {
    this.#isStandard = stream === process.stdout || stream === process.stderr
    stream.on('error', (error) => this.onError(this.#explain(error)))
  }

  async open(history?: History): Promise<void> {
    const mark = history?.mark
    if (!mark) return
    const startsAgain = history.isFresh || (history.beginsRound && mark.closed)
    if (mark.path !== undefined) {
      if (!startsAgain && mark.length > 0) throw outputMoved(mark)
      this.#earlierMark = history.isFresh ? { ...mark, length: 0 } : mark
    }
    const file = this.#file()
    if (!startsAgain && file && mark.identity === identityOf(file) && file.size < mark.length) {
      const advice =
        'Start over with `fresh` to get them back. Append with >>, or use `output`, to keep them next time.'
      throw new CrawlError(
        'OUTPUT_CHANGED',
        `The file on stdout has been emptied or shortened, as > does, so it lacks records that this crawl has written. ${advice}`,
      )
    }
    if (history.isFresh) await history.save(this.#earlierMark)
  }

  write(record: unknown): Promise<void> | undefined {
    if (this.stream.writableObjectMode) this.#send(record)
    else {
      const { format } = this
      if (this.position === 0 && format.header && !this.#file()?.size) this.#queue(format.header(record))
      this.#queue(format.encode(record))
    }
    this.position++
    return this.#isFull ? this.#written : undefined
  }

  flush(): void {
    clearImmediate(this.#flushing)
    this.#flushing = undefined
    const text = this.#text
    this.#text = ''
    if (text) this.#send(text)
  }

  async secure(): Promise<OutputMark | undefined> {
    this.flush()
    await this.#written
    const file = this.#file()
    if (file) await promisify(fdatasync)(process.stdout.fd)
    return this.#earlierMark ?? (file && { identity: identityOf(file), length: file.size })
  }

  async finish(): Promise<OutputMark | undefined> {
    const mark = await this.secure()
    if (!this.#isStandard) await finished(this.stream.end(), { readable: false })
    return mark && { ...mark, closed: true }
  }

  destroy(error: Error | null): void {
    clearImmediate(this.#flushing)
    if (!this.#isStandard && !this.stream.writableFinished) this.stream.destroy(error ?? undefined)
  }

  #queue(data: string | Buffer): void {
    if (typeof data !== 'string') {
      this.flush()
      return this.#send(data)
    }
    this.#text += data
    if (this.#text.length >= BATCH_LENGTH) this.flush()
    else this.#flushing ??= setImmediate(() => this.flush())
  }

  #send(chunk: unknown): void {
    this.#written = new Promise((resolve, reject) => {
      this.#isFull = !this.stream.write(chunk, (error) => (error ? reject(this.#explain(error)) : resolve()))
    })
    this.#written.catch((error) => this.onError(error))
  }

  /** The regular file that stdout has been sent to, if we are writing that. */
  #file(): Stats | undefined {
    const stats = this.stream === process.stdout ? fstatSync(process.stdout.fd) : undefined
    return stats?.isFile() ? stats : undefined
  }

  #explain(error: Error): Error {
    const name = this.#isStandard ? 'the output' : this.device
    return name !== undefined && codeOf(error) !== 'EPIPE' ? writeFailure(name, error) : error
  }
}

/** A deleted file's inode number is soon used again, but not its birth time. */
function identityOf({ dev, ino, birthtimeMs }: Stats): string {
  return `${dev} ${ino} ${birthtimeMs}`
}
