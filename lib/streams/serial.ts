import type { Transform, TransformCallback } from 'node:stream'
import { lazy } from '../lazy.js'

const through2 = lazy<typeof import('through2')>('through2')

/** A through2 stage. `step` returns the record to pass on, or nothing. Buffers are small, because pages are not. */
export function serial(step: (record: unknown) => unknown, finish?: () => Promise<void>): Transform {
  return through2().objectTransform(
    { highWaterMark: 2 },
    (record: unknown, _encoding: BufferEncoding, done: TransformCallback) => {
      let result: unknown
      try {
        result = step(record)
      } catch (error) {
        return done(error as Error)
      }
      if (result instanceof Promise) result.then((passed) => done(null, passed), done)
      else done(null, result)
    },
    finish && ((done: TransformCallback) => void finish().then(() => done(), done)),
  ) as unknown as Transform
}
