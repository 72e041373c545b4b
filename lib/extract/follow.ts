import { urlsOf } from '../html/link-cache.js'
import { LinkList } from '../html/link-list.js'
import { LinkListener } from '../html/links.js'
import { routeOf } from '../url/parts.js'
import { resolvePage } from '../url/resolve.js'
import type { Selector } from './selector.js'
import type { Node, Tree } from './tree.js'

/** The distinct links at or inside the matching elements, with their routes. A `link` counts only if it matches itself. */
export function followedLinks(tree: Tree, select: Selector): string[] {
  const links = new LinkList(tree.base, tree.encoding)
  const routes = new Set<string | undefined>()
  const listener = new LinkListener()
  const { spans, extracted } = listener
  const seen = tree.notes(followedLinks)
  for (const match of select(tree.document)) {
    const href = match.name === 'link' ? match.attribute('href') : undefined
    if (href !== undefined) links.add(href)
    for (let node: Node | undefined = match; node && !seen[node.id]; node = node.following(match)) {
      seen[node.id] = 1
      if (node.isText) continue
      listener.open({ tag: tree.tagOf(node), namespace: node.kind.namespace, text: () => '' })
      if (spans.length === 0) continue
      const refresh = extracted.get(spans[0]!)
      const written = refresh ?? tree.source.attribute(spans[0]!, spans[1]!)
      if (routeOf(written)) routes.add(resolvePage(written, tree.base, tree.encoding))
      else if (refresh === undefined) links.addAttribute(tree.source, spans[0]!, spans[1]!)
      else links.add(refresh)
      spans.length = 0
    }
  }
  return [...urlsOf(links.finish()), ...[...routes].filter((url) => url !== undefined)]
}
