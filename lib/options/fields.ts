// The values of the options that say what to read in pages.
import { messageOf } from '../errors.js'
import { checkSelector, type MatchField, readSelect, type SelectField } from '../extract/plan.js'
import { hasTerms } from '../topic/reader.js'
import { expected, type Kind, type Pairs, pairsOf, pattern, text } from './values.js'

function checked<Value>(css: string, check: (css: string) => Value): Value {
  if (typeof css !== 'string') expected('a CSS selector')
  if (css.startsWith('/')) expected('a CSS selector (XPath is not read)')
  try {
    return check(css)
  } catch (error) {
    return expected(`a CSS selector (${messageOf(error)})`)
  }
}

export const selector: Kind<string, string> = {
  parse(given) {
    checked(text.parse(given), checkSelector)
    return given
  },
}

export const topic: Kind<string, string> = {
  parse: (given) => (hasTerms(text.parse(given)) ? given : expected('some words')),
}

function named(written: string): { name: string; all: boolean } {
  const all = written.endsWith('[]')
  return { name: text.parse(all ? written.slice(0, -2) : written), all }
}

export const selectFields: Kind<Pairs, SelectField[]> = {
  repeatable: true,
  parse: (given) =>
    pairsOf(given, '=', 'NAME=CSS').map(([name, css]) => ({ ...named(name), ...checked(css, readSelect) })),
}

export const matchFields: Kind<Pairs<string | RegExp>, MatchField[]> = {
  repeatable: true,
  parse: (given) =>
    pairsOf(given, '=', 'NAME=PATTERN').map(([name, source]) => ({ ...named(name), pattern: pattern.parse(source) })),
}
