import { readFileSync } from 'node:fs'
import type { Document, Pair } from 'yaml'
import { UsageError, usingFile } from './exit.js'

const SELECTOR_KEYS = new Set(['select', 'each', 'follow', 'waitFor'])

/** Reads JSON or YAML. `known` are the keys that it may have. */
export async function readConfig(path: string, known: string[]): Promise<Record<string, unknown>> {
  const yaml = await import('yaml')
  const { legacyHookDecode } = await import('@exodus/bytes/encoding-lite.js')
  const text = legacyHookDecode(usingFile('--config', 'read', () => readFileSync(path)))
  const refuse = (problem: string): never => {
    throw new UsageError(`--config ${path} ${problem}`)
  }
  const document = yaml.parseDocument(await withoutJsonComments(text), { logLevel: 'error' })
  let config: object
  try {
    if (document.errors[0]) throw document.errors[0]
    config = document.toJS() ?? {}
  } catch (error) {
    // Only the first line: the rest quotes the file, which may hold a password.
    const reason = (error as Error).message.replace(/:?\n[^]*/, '')
    const advice = reason.includes('escape') ? 'Write each \\ twice, or use single quotes' : 'Mend it there'
    return refuse(`is not JSON or YAML: ${reason}. ${advice}.`)
  }
  if (typeof config !== 'object' || Array.isArray(config))
    refuse('must hold keys and values, such as "depth: 2". For a list of URLs use --seeds.')
  const unknown = Object.keys(config).filter((key) => !known.includes(key))
  if (unknown.length > 0) {
    const names = unknown.map((key) => withSuggestion(key, known)).join(', ')
    refuse(`has unknown keys: ${names}. Keys are seeds, and the long flags in camelCase.`)
  }
  refuseCutSelectors(path, document, yaml.visit)
  return config as Record<string, unknown>
}

/** YAML, which reads JSON otherwise, would take a comment for part of the next key or value. */
async function withoutJsonComments(text: string): Promise<string> {
  const { stripComments } = await import('jsonc-parser')
  const isJson = /^\s*(?:\/[/*]|\{\s*["/])/.test(text)
  return isJson ? stripComments(text, ' ') : text
}

function withSuggestion(key: string, known: string[]): string {
  const stem = (name: string): string => name.toLowerCase().replace(/[-_ ]|s$/g, '')
  const meant = known.find((name) => stem(name) === stem(key))
  return `${JSON.stringify(key)}${meant ? ` (write ${meant})` : ''}`
}

/** To YAML, `follow: #next` has no value and `each: ul #item` has half of one. */
function refuseCutSelectors(path: string, document: Document, visit: typeof import('yaml').visit): void {
  visit(document, {
    Scalar(_key, { type, comment }, [, , setting]) {
      const key = String((setting as Pair | undefined)?.key)
      if (type !== 'PLAIN' || !SELECTOR_KEYS.has(key) || !/^[^\s#]/.test(comment ?? '')) return
      throw new UsageError(`--config ${path} has a selector under ${key} that # cuts short. Put it in quotes.`)
    },
  })
}
