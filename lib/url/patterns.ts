import { setFlagsFromString } from 'node:v8'
import { finishesWithin } from '../time-limit.js'

const LIMIT_MS = 250

/**
 * Tests URLs against a user's patterns, which a page could otherwise set backtracking for ever. `unsure` is the answer
 * for a URL that takes too long.
 */
export function anyOf(patterns: RegExp[], unsure: boolean): (url: string) => boolean {
  const matches = (url: string): boolean => patterns.some((pattern) => pattern.test(url))
  if (patterns.every(isLinear)) return matches
  return (url) => {
    let answer = unsure
    finishesWithin(LIMIT_MS, () => (answer = matches(url)))
    return answer
  }
}

/** V8 can hand a runaway match to its linear engine, at no cost to the others, if that engine takes the pattern. */
function isLinear({ source, flags }: RegExp): boolean {
  setFlagsFromString('--enable-experimental-regexp-engine')
  setFlagsFromString('--enable-experimental-regexp-engine-on-excessive-backtracks')
  try {
    return new RegExp(source, `${flags}l`).flags.includes('l')
  } catch {
    return false
  }
}
