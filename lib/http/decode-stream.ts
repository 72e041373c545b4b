// Undoes content codings as browsers do: the compressed data must be whole, but checksums and what follows them are
// ignored. Node's gunzip insists on both, so the gzip and zlib wrappers are read here, around a raw inflate.
import type { Transform } from 'node:stream'
import zlib from 'node:zlib'
import { ByteReader } from './byte-reader.js'
import type { Coding } from './content-coding.js'
import { zstdFrames } from './zstd-frames.js'

type Chunks = AsyncIterable<Buffer>
type Engine = Transform & zlib.Zlib

const MAX_CODINGS = 5
const MAX_GZIP_TEXT = 64 * 1024
const OPTIONS = { chunkSize: 64 * 1024 }
const GZIP_MAGIC = Buffer.from([0x1f, 0x8b, 0x08])
const GZIP_FLAG = { headerCrc: 2, extra: 4, name: 8, comment: 16 }
const FLUSH_MARK = Buffer.from([0x00, 0x00, 0xff, 0xff])
const LAST_BLOCK = Buffer.from([0x03, 0x00])

const DECODERS: Record<Coding, (input: ByteReader) => Chunks> = { gzip, deflate, br, zstd }

/** `framed` says that the end of the body is marked by more than the connection closing. */
export function decodeStream(body: Chunks, codings: Coding[], framed: boolean): Chunks {
  if (codings.length > MAX_CODINGS) throw new Error(`more than ${MAX_CODINGS} content codings`)
  const deflated = codings[0] === 'gzip' || codings[0] === 'deflate'
  return codings.reduce(undo, framed && deflated ? finishFlushed(body) : body)
}

async function* undo(chunks: Chunks, coding: Coding): Chunks {
  const input = new ByteReader(chunks)
  if ((await input.peek(1)).length > 0) yield* DECODERS[coding](input)
  // Whatever trails the data is read to its end, where the connection may be used again.
  while (await input.read());
}

/** Some servers flush their compressor and never finish it. Their data is all there, and lacks only a last block. */
async function* finishFlushed(chunks: Chunks): Chunks {
  let tail = Buffer.alloc(0)
  for await (const chunk of chunks) {
    tail = Buffer.concat([tail, chunk.subarray(-FLUSH_MARK.length)]).subarray(-FLUSH_MARK.length)
    yield chunk
  }
  if (tail.equals(FLUSH_MARK)) yield LAST_BLOCK
}

async function* gzip(input: ByteReader): Chunks {
  if (!(await startsWith(input, GZIP_MAGIC))) throw new Error('it is not gzip data')
  do {
    const flags = (await input.take(10))[3] ?? 0
    if (flags & GZIP_FLAG.extra) await input.take((await input.take(2)).readUInt16LE())
    if (flags & GZIP_FLAG.name) await input.textUntil(0, MAX_GZIP_TEXT)
    if (flags & GZIP_FLAG.comment) await input.textUntil(0, MAX_GZIP_TEXT)
    if (flags & GZIP_FLAG.headerCrc) await input.take(2)
    yield* run(zlib.createInflateRaw(OPTIONS), input)
    await input.take(8)
  } while (await startsWith(input, GZIP_MAGIC))
}

async function* deflate(input: ByteReader): Chunks {
  const [method = 0, flags = 0] = await input.peek(2)
  const hasZlibHeader = (method & 0x8f) === 8 && (method * 256 + flags) % 31 === 0
  if (hasZlibHeader) await input.take(2)
  yield* run(zlib.createInflateRaw(OPTIONS), input)
}

function br(input: ByteReader): Chunks {
  return run(zlib.createBrotliDecompress(OPTIONS), input)
}

function zstd(input: ByteReader): Chunks {
  const { createZstdDecompress } = zlib as unknown as { createZstdDecompress: (options: object) => Engine }
  return run(createZstdDecompress(OPTIONS), new ByteReader(zstdFrames(input)))
}

async function startsWith(input: ByteReader, magic: Buffer): Promise<boolean> {
  return (await input.peek(magic.length)).equals(magic)
}

/** Runs one compressed stream through `engine`, and leaves the bytes that follow it in `input`. */
async function* run(engine: Engine, input: ByteReader): Chunks {
  const fed = feed(engine, input).catch((error: Error) => engine.destroy(error))
  yield* engine
  await fed
}

async function feed(engine: Engine, input: ByteReader): Promise<void> {
  for (let chunk = await input.read(); chunk; chunk = await input.read()) {
    const before = engine.bytesWritten
    await new Promise((resolve) => engine.write(chunk, resolve))
    const used = engine.bytesWritten - before
    if (used < chunk.length) return input.unread(chunk.subarray(used))
  }
  engine.end()
}
