/**
 * css-select tests an element by itself. What concerns its relatives is done here, because css-select searches them
 * afresh for each element: `:nth-child` and `~` would be quadratic in a list's length, and `a b b b` cubic in depth.
 */

import { compile, type Options } from 'css-select'
import { isTraversal, parse, type PseudoSelector, SelectorType, type Selector as Token } from 'css-what'
import nthCheck from 'nth-check'
import { elementText } from './element-text.js'
import {
  anyChild,
  anySteps,
  atPlace,
  nextElement,
  oneStep,
  parentElement,
  previousElement,
  type Test,
} from './relations.js'
import { childrenOf, type Node } from './tree.js'

/** Finds, in document order, up to `limit` elements as `scope.querySelectorAll` would. */
export type Selector = (scope: Node, limit?: number, filter?: Test) => Node[]

const ADAPTER: Options<Node, Node>['adapter'] = {
  isTag: (node): node is Node => !node.isText && node.parent !== undefined,
  getAttributeValue: (element, name) => element.attribute(name),
  hasAttrib: (element, name) => element.kind.tree.tagOf(element).find(name) >= 0,
  getName: (element) => element.name,
  getParent: (node) => node.parent ?? null,
  getChildren: childrenOf,
  getSiblings: (node) => childrenOf(node.parent!),
  getText: (node) => (node.isText ? node.kind.tree.textOf(node) : elementText(node)),
  removeSubsets: (nodes) => nodes,
}
const SCOPE: Token = { type: SelectorType.Pseudo, name: 'scope', data: null }
const PLACE = /^(first|last|only|nth|nth-last)-(child|of-type)$/
/** css-what is more lenient than browsers, and would take a mistake for a selector that matches nothing. */
const QUOTED = /\\.|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|:i?contains\([^)]*\)|\[[^\]"']*\]/gs

export function compileSelector(css: string): Selector {
  const list = parse(css)
  if (list.length === 0) throw new Error('the selector is empty')
  if (/[<@]/.test(css.replace(QUOTED, ''))) throw new Error('"<" and "@" have no meaning in a selector')
  for (const tokens of list) if (isTraversal(tokens[0]!)) tokens.unshift(SCOPE)
  const matches = compileList(list)
  const namesScope = list.some((tokens) => tokens.every((token) => !isTraversal(token)) && tokens.some(isScope))
  const reach = Math.max(...list.map(siblingReach))
  return (scope, limit = Infinity, filter) => {
    const test = filter ? both(matches, filter) : matches
    const { tree } = scope.kind
    tree.scope = scope.parent ? scope : (childrenOf(scope).find((node) => !node.isText) ?? scope)
    const found: Node[] = []
    collect(namesScope && scope.parent ? scope : scope.first, scope, test, found, limit)
    let sibling = nextElement(scope)
    for (let step = 0; sibling && step < reach && found.length < limit; step++, sibling = nextElement(sibling)) {
      collect(sibling, sibling, test, found, limit)
    }
    return found
  }
}

function collect(node: Node | undefined, root: Node, test: Test, found: Node[], limit: number): void {
  for (; node && found.length < limit; node = node.following(root)) if (!node.isText && test(node)) found.push(node)
}

/** How many of the scope's later siblings a selector such as `+ dd` can reach. */
function siblingReach(tokens: Token[]): number {
  let reach = 0
  for (const { type } of isScope(tokens[0]!) ? tokens.filter(isTraversal) : []) {
    if (type !== SelectorType.Adjacent) return type === SelectorType.Sibling ? Infinity : reach
    reach++
  }
  return reach
}

function isScope(token: Token): boolean {
  return token.type === SelectorType.Pseudo && token.name === 'scope'
}

function usesScope(tokens: Token[]): boolean {
  return tokens.some(
    (token) => isScope(token) || ('data' in token && Array.isArray(token.data) && token.data.some(usesScope)),
  )
}

function compileList(list: Token[][]): Test {
  return list.map(compileComplex).reduce(either)
}

/** From the last compound selector back to the first. */
function compileComplex(tokens: Token[]): Test {
  const at = tokens.findLastIndex(isTraversal)
  const own = compileCompound(tokens.slice(at + 1))
  if (at < 0) return own
  const { type } = tokens[at]!
  const rest = compileComplex(tokens.slice(0, at))
  const step = isSideways(type) ? previousElement : parentElement
  const isNear = type === SelectorType.Child || type === SelectorType.Adjacent
  return both(own, isNear ? oneStep(step, rest) : anySteps(step, rest, usesScope(tokens)))
}

/** The argument of `:has`, from the first compound selector on. */
function compileRelative(tokens: Token[]): Test {
  const type = isTraversal(tokens[0]!) ? tokens[0].type : undefined
  const rest = type ? tokens.slice(1) : tokens
  const at = rest.findIndex(isTraversal)
  const test =
    at < 0 ? compileCompound(rest) : both(compileCompound(rest.slice(0, at)), compileRelative(rest.slice(at)))
  if (type === SelectorType.Adjacent) return oneStep(nextElement, test)
  if (type === SelectorType.Sibling) return anySteps(nextElement, test, usesScope(tokens))
  return anyChild(test, type !== SelectorType.Child, usesScope(tokens))
}

function isSideways(type: SelectorType): boolean {
  if (type === SelectorType.ColumnCombinator) throw new Error('the || combinator is not supported')
  return type === SelectorType.Adjacent || type === SelectorType.Sibling
}

function compileCompound(tokens: Token[]): Test {
  if (tokens.length === 0) throw new Error('a combinator needs a selector on each side')
  return tokens.map(compileSimple).reduce(both)
}

function compileSimple(token: Token): Test {
  if (token.type === SelectorType.PseudoElement) {
    throw new Error(`::${token.name} is not an element; a field is an element's text, or with @NAME its attribute`)
  }
  if (token.type === SelectorType.Tag) {
    // An XML prefix is part of the name, so `dc|creator` is `dc\:creator`.
    const name = (
      token.namespace && token.namespace !== '*' ? `${token.namespace}:${token.name}` : token.name
    ).toLowerCase()
    return (element) => element.kind.name === name
  }
  const own = token.type === SelectorType.Pseudo ? compilePseudo(token) : undefined
  return own ?? compile<Node, Node>([[token]], { adapter: ADAPTER, cacheResults: false })
}

function compilePseudo({ name, data }: PseudoSelector): Test | undefined {
  if (name === 'scope') return (element) => element === element.kind.tree.scope
  if (Array.isArray(data)) {
    if (data.length === 0) throw new Error(`:${name}() needs a selector`)
    if (name === 'has') return data.map(compileRelative).reduce(either)
    const test = compileList(data)
    if (name === 'not') return (element) => !test(element)
    return ['is', 'where', 'matches'].includes(name) ? test : undefined
  }
  const [, which, among] = PLACE.exec(name) ?? []
  if (which === undefined) return undefined
  if (which.startsWith('nth') === (data === null))
    throw new Error(`:${name} ${data === null ? 'needs an' : 'takes no'} argument`)
  const [, formula = data ?? '1', of] = /^(.+?)\sof\s(.+)$/is.exec(data ?? '') ?? []
  const counts = of === undefined ? undefined : compileList(parse(of))
  const groupOf = (element: Node): string | undefined =>
    counts?.(element) === false ? undefined : among === 'child' ? '' : element.name
  const from = (end: boolean): Test => atPlace(nthCheck(formula), end, groupOf)
  return which === 'only' ? both(from(false), from(true)) : from(which.endsWith('last'))
}

function both(first: Test, second: Test): Test {
  return (element) => first(element) && second(element)
}

function either(first: Test, second: Test): Test {
  return (element) => first(element) || second(element)
}
