import { collapse } from '../html/words.js'
import { elementText } from './element-text.js'
import type { Meta } from './plan.js'
import type { Node, Tree } from './tree.js'

/** Deeper data would overflow the stack when it is copied between threads or written. */
const MAX_JSON_DEPTH = 100

/** What a page says about itself. Where it says a thing twice, the first counts. */
export function readMeta(tree: Tree): Meta {
  const { document } = tree
  const named = new Map<string, string>()
  const jsonLd: unknown[] = []
  let language: string | undefined
  let canonical: string | undefined
  for (let node = document.first; node; node = node.following(document)) {
    if (node.name === 'html') language ??= node.attribute('lang') ?? node.attribute('xml:lang')
    else if (node.name === 'meta') addNamed(node, named)
    else if (node.name === 'link' && /(?:^|\s)canonical(?:\s|$)/i.test(node.attribute('rel') ?? '')) {
      const href = node.attribute('href')
      if (href !== undefined) canonical ??= tree.resolve(href)
    } else if (node.name === 'script' && /^\s*application\/ld\+json/i.test(node.attribute('type') ?? '')) {
      for (const item of readJsonLd(elementText(node))) jsonLd.push(item)
    }
  }
  const openGraph = [...named].filter(([name]) => name.startsWith('og:')).map(([name, value]) => [name.slice(3), value])
  return {
    description: named.get('description') ?? null,
    language: language?.trim() || (named.get('content-language') ?? null),
    canonical: canonical ?? null,
    openGraph: Object.fromEntries(openGraph),
    jsonLd,
  }
}

function addNamed(meta: Node, named: Map<string, string>): void {
  const content = collapse(meta.attribute('content') ?? '').trim()
  for (const attribute of ['name', 'property', 'http-equiv']) {
    const name = meta.attribute(attribute)?.trim().toLowerCase()
    if (name && content && !named.has(name)) named.set(name, content)
  }
}

function readJsonLd(json: string): unknown[] {
  try {
    return [JSON.parse(json)]
      .flat()
      .filter((item) => item !== null && typeof item === 'object' && fits(item, MAX_JSON_DEPTH))
  } catch {
    return []
  }
}

function fits(value: unknown, depth: number): boolean {
  if (value === null || typeof value !== 'object') return true
  return depth > 0 && Object.values(value).every((inner) => fits(inner, depth - 1))
}
