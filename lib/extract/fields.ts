import { words } from '../html/words.js'
import { elementText } from './element-text.js'
import type { Data, MatchField, SelectField } from './plan.js'
import type { Selector } from './selector.js'
import type { Node } from './tree.js'

const URL_ATTRIBUTES = words('action background cite data data-src formaction href longdesc poster src xlink:href')
/** Nested matches repeat their text, so that a small page could fill memory. */
const MAX_CHARACTERS = 2 ** 27

/** Bounds what one page may yield. */
export class Budget {
  #left = MAX_CHARACTERS

  spend(characters: number): void {
    this.#left -= characters
    if (this.#left < 0) throw new RangeError(`the page yields more than ${MAX_CHARACTERS} characters`)
  }
}

/** Where fields are read: a whole page, or one element of it. */
export interface Region {
  /** Undefined if the response is not markup. */
  element: Node | undefined
  /** Undefined if the response is not text. */
  source(): string | undefined
}

export type FieldReader = (region: Region, budget: Budget) => [name: string, value: Data[string]]

export function selectReader({ name, all, attribute }: SelectField, select: Selector): FieldReader {
  const hasValue =
    attribute === undefined ? undefined : (found: Node): boolean => found.attribute(attribute) !== undefined
  return ({ element }, budget) => {
    const values = (element ? select(element, all ? Infinity : 1, hasValue) : []).map((found) => {
      const value = attribute === undefined ? elementText(found) : attributeValue(found, attribute)
      budget.spend(attribute === undefined ? found.end - found.start : value.length)
      return value
    })
    return [name, fieldValue(values, all)]
  }
}

export function matchReader({ name, all, pattern }: MatchField): FieldReader {
  const everywhere = new RegExp(pattern, `${pattern.flags.replace(/[gy]/g, '')}g`)
  return (region, budget) => {
    const values = []
    for (const match of region.source()?.matchAll(everywhere) ?? []) {
      const value = match[1] ?? match[0]
      budget.spend(value.length)
      values.push(value)
      if (!all) break
    }
    return [name, fieldValue(values, all)]
  }
}

function fieldValue(values: string[], all: boolean): Data[string] {
  return values.length === 0 ? null : all ? values : values[0]!
}

function attributeValue(element: Node, name: string): string {
  const value = element.attribute(name)!
  const isUrl = URL_ATTRIBUTES.has(name) && (name !== 'data' || element.name === 'object')
  return (isUrl ? element.kind.tree.resolve(value) : undefined) ?? value.trim()
}
