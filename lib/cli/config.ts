import { readFileSync } from 'node:fs'
import { UsageError } from './exit.js'

/** Reads JSON or YAML. `known` are the keys that it may have. */
export async function readConfig(path: string, known: string[]): Promise<Record<string, unknown>> {
  const { parse } = await import('yaml')
  const { legacyHookDecode } = await import('@exodus/bytes/encoding-lite.js')
  let config: unknown
  try {
    config = parse(legacyHookDecode(readFileSync(path)), { logLevel: 'error' }) ?? {}
  } catch (error) {
    // Only the first line: the rest quotes the file, which may hold a password.
    throw new UsageError(
      `--config ${path} cannot be read: ${(error as Error).message.split('\n')[0]?.replace(/:$/, '')}.`,
    )
  }
  if (typeof config !== 'object' || Array.isArray(config)) {
    throw new UsageError(
      `--config ${path} must hold keys and values, such as "depth: 2". For a list of URLs use --seeds.`,
    )
  }
  const unknown = Object.keys(config as object).filter((key) => !known.includes(key))
  if (unknown.length === 0) return config as Record<string, unknown>
  const names = unknown.map((key) => JSON.stringify(key)).join(', ')
  throw new UsageError(
    `--config ${path} has unknown keys: ${names}. Keys are the long flags in camelCase, such as maxPages.`,
  )
}
