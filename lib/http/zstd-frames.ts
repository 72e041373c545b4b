import type { ByteReader } from './byte-reader.js'

const FRAME_MAGIC = 0xfd2fb528
const SKIPPABLE_MAGIC = 0x184d2a50
const REPEATED_BYTE_BLOCK = 1

/**
 * Passes on whole zstd frames (RFC 8878), each ending a chunk, and stops at anything else. Node's decoder needs this:
 * it takes a frame cut short for a success, and drops a frame that begins in the middle of a chunk.
 */
export async function* zstdFrames(input: ByteReader): AsyncIterable<Buffer> {
  for (let frames = 0; ; frames++) {
    const start = await input.peek(4)
    const magic = start.length === 4 ? start.readUInt32LE() : 0
    if (magic === FRAME_MAGIC) yield* frame(input)
    else if (magic >>> 4 === SKIPPABLE_MAGIC >>> 4) await skip(input, (await exactly(input, 8)).readUInt32LE(4))
    else if (frames > 0) return
    else throw new Error('it is not zstd data')
  }
}

async function* frame(input: ByteReader): AsyncIterable<Buffer> {
  const start = await exactly(input, 5)
  const descriptor = start.readUInt8(4)
  const windowBytes = descriptor & 0x20 ? 0 : 1
  const dictionaryBytes = (1 << (descriptor & 3)) >> 1
  const sizeBytes = descriptor >> 6 ? 1 << (descriptor >> 6) : 1 - windowBytes
  yield Buffer.concat([start, await exactly(input, windowBytes + dictionaryBytes + sizeBytes)])
  for (let last = false; !last; ) {
    const header = await exactly(input, 3)
    const bits = header.readUIntLE(0, 3)
    last = (bits & 1) === 1
    yield Buffer.concat([header, await exactly(input, ((bits >> 1) & 3) === REPEATED_BYTE_BLOCK ? 1 : bits >> 3)])
  }
  const hasChecksum = descriptor & 4
  if (hasChecksum) yield await exactly(input, 4)
}

async function skip(input: ByteReader, count: number): Promise<void> {
  for (let left = count; left > 0; ) left -= (await exactly(input, Math.min(left, 64 * 1024))).length
}

async function exactly(input: ByteReader, count: number): Promise<Buffer> {
  const bytes = await input.take(count)
  if (bytes.length < count) throw new Error('unexpected end of file')
  return bytes
}
