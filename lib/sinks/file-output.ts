import { closeSync, fdatasync, fstatSync, ftruncateSync, openSync, readSync, statSync, writeFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { promisify } from 'node:util'
import { crc32 } from 'node:zlib'
import { CrawlError, writeFailure } from '../errors.js'
import { makeFolder, syncFolder } from '../files.js'
import type { Format } from './format.js'
import type { History, Output, OutputMark } from './output.js'

const BUFFER_BYTES = 2 ** 16
const SAMPLE_BYTES = 512

/** A file that gets each record once: a resume cuts it back to the length that was stored with the delivered pages. */
export class FileOutput implements Output {
  position = 0
  onError: (error: Error) => void = () => {}
  #fd = -1
  #history: History | undefined
  #head: string | undefined
  readonly #buffer = Buffer.allocUnsafe(BUFFER_BYTES)
  #buffered = 0

  constructor(
    readonly path: string,
    private readonly format: Format,
  ) {}

  async open(history?: History): Promise<void> {
    this.#history = history
    await this.#guard(async () => {
      const size = statSync(this.path, { throwIfNoEntry: false })?.size
      if (size !== undefined) this.#fd = openSync(this.path, 'a+')
      this.position = history ? this.#lengthToKeep(history, size) : (size ?? 0)
      if (this.position > 0) this.format.resume?.(this.#read(0, BUFFER_BYTES))
      if (size === undefined) {
        makeFolder(dirname(this.path))
        this.#fd = openSync(this.path, 'a+')
        await syncFolder(dirname(this.path))
      }
      if (!history || (this.position === 0 && !size && !history.mark)) return
      this.#head = history.mark?.head
      // The mark first: until it is stored, the last one still describes the file.
      await history.save(this.#markAt(this.position))
      if (fstatSync(this.#fd).size === this.position) return
      ftruncateSync(this.#fd, this.position)
      await promisify(fdatasync)(this.#fd)
    })
  }

  write(record: unknown): Promise<void> | undefined {
    if (this.position === 0) return this.#begin([this.format.header?.(record) ?? '', this.format.encode(record)])
    this.#append(this.format.encode(record))
    return undefined
  }

  flush(): void {
    const length = this.#buffered
    this.#buffered = 0
    if (length > 0) this.#writeNow(this.#buffer.subarray(0, length))
  }

  async secure(position: number): Promise<OutputMark> {
    this.flush()
    const mark = this.#markAt(position)
    await this.#guard(() => promisify(fdatasync)(this.#fd))
    // Writing goes on happily into a file that has been deleted or emptied under us.
    const { nlink, size } = fstatSync(this.#fd)
    if (this.#history && (nlink === 0 || size !== this.position - this.#buffered)) {
      throw this.#changed(nlink === 0 ? 'has been deleted' : 'was changed by another program')
    }
    return mark
  }

  async finish(): Promise<OutputMark> {
    return { ...(await this.secure(this.position)), closed: true }
  }

  destroy(): void {
    if (this.#fd >= 0) closeSync(this.#fd)
    this.#fd = -1
  }

  /** The state learns how the file begins before the file does, so that it can always tell the file is its own. */
  async #begin(parts: (string | Buffer)[]): Promise<void> {
    const data = Buffer.concat(parts.map((part) => Buffer.from(part)))
    this.#head = data.toString('base64', 0, SAMPLE_BYTES)
    await this.#history?.save(this.#markAt(0))
    this.#append(data)
  }

  #append(data: string | Buffer): void {
    const length = Buffer.byteLength(data)
    if (this.#buffered + length > BUFFER_BYTES) this.flush()
    if (length > BUFFER_BYTES) this.#writeNow(data)
    else
      this.#buffered +=
        typeof data === 'string' ? this.#buffer.write(data, this.#buffered) : data.copy(this.#buffer, this.#buffered)
    this.position += length
  }

  // Synchronous: it only fills the page cache, and the slow part, the sync, is done off this thread.
  #writeNow(data: string | Buffer): void {
    try {
      writeFileSync(this.#fd, data)
    } catch (error) {
      throw writeFailure(this.path, error)
    }
  }

  #lengthToKeep({ mark, isFresh, beginsRound }: History, size: number | undefined): number {
    const isOurs = !!size && mark?.head !== undefined && this.#beginsWith(Buffer.from(mark.head, 'base64'), mark)
    if (size && !isOurs) {
      const wasOurs = mark?.path === resolve(this.path) && mark.length > 0
      const problem = wasOurs
        ? 'no longer begins as this crawl wrote it; was it saved from another program? Put it back, or move it away and start over with `fresh`.'
        : 'is not empty, and this crawl did not write it. Move it, or choose another `output`.'
      throw new CrawlError('OUTPUT_NOT_OURS', `${this.path} ${problem}`)
    }
    if (isFresh || mark?.path === undefined || mark.length === 0) return 0
    if (!size && beginsRound && mark.closed) return 0
    if (!size && mark.path !== resolve(this.path)) throw outputMoved(mark)
    if (size === undefined) throw this.#changed('has been deleted')
    if (size < mark.length) throw this.#changed(`has been shortened from ${mark.length} bytes to ${size}`)
    if (this.#markAt(mark.length).tail !== mark.tail) throw this.#changed('has been edited')
    if (mark.closed && size > mark.length)
      throw this.#changed(`has grown past the ${mark.length} bytes that this crawl wrote`)
    if (mark.format !== this.format.name) {
      throw new CrawlError(
        'OPTION_CHANGED',
        `${this.path} was begun with \`format\` ${mark.format}. Go on with that, or start over with \`fresh\`.`,
      )
    }
    return mark.length
  }

  #beginsWith(head: Buffer, mark: OutputMark): boolean {
    const start = this.#read(0, head.length)
    // A power cut can leave zeros where writes were never synced.
    return start.equals(head.subarray(0, start.length)) || (mark.length === 0 && start.every((byte) => byte === 0))
  }

  #markAt(length: number): OutputMark {
    const tail = crc32(this.#read(Math.max(0, length - SAMPLE_BYTES), Math.min(length, SAMPLE_BYTES)))
    return { path: resolve(this.path), format: this.format.name, length, head: this.#head, tail }
  }

  #read(position: number, length: number): Buffer {
    const bytes = Buffer.alloc(length)
    return bytes.subarray(0, readSync(this.#fd, bytes, 0, length, position))
  }

  #changed(how: string): CrawlError {
    return new CrawlError(
      'OUTPUT_CHANGED',
      `${this.path} ${how}, so going on would leave it wrong. Put it back as it was, or start over with \`fresh\`.`,
    )
  }

  async #guard(work: () => Promise<void>): Promise<void> {
    await work().catch((error) => Promise.reject(writeFailure(this.path, error)))
  }
}

export function outputMoved({ path }: OutputMark): CrawlError {
  return new CrawlError(
    'OPTION_CHANGED',
    `This crawl's records so far are in ${path}. Give that as \`output\` again, or start over with \`fresh\`.`,
  )
}
