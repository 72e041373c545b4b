import { createRequire } from 'node:module'

const require = createRequire(import.meta.url)

/** Loads a module on first use, synchronously, so that a crawl pays only for the ones it needs. */
export function lazy<T>(specifier: string): () => T {
  let loaded: T | undefined
  return () => (loaded ??= require(specifier) as T)
}

/** Slow to import, and a plain crawl does without it. */
export const crypto = lazy<typeof import('node:crypto')>('node:crypto')
