import { lazy } from '../lazy.js'
import { hostOf, originOf, siteOf, targetOf, withoutQuery } from './parts.js'

export type ScopeName = 'prefix' | 'host' | 'domain' | 'any'

export interface Scope {
  /** The same for two seeds whose scopes are the same. */
  key: string
  includes(url: string): boolean
  /** As `includes`, whatever the path. */
  sharesSite(url: string): boolean
}

const tldts = lazy<typeof import('tldts')>('tldts')

/** The registrable domain: `a.github.io` and `b.github.io` are two. A host that has none stands for itself. */
export function domainOf(host: string): string {
  return tldts().getDomain(host, { allowPrivateDomains: true, extractHostname: false }) ?? host
}

/** `/docs` means `/docs/`, and `/docs/index.html` does too. */
function folderOf(url: string): string {
  const path = targetOf(withoutQuery(url))
  if (path.endsWith('/')) return path
  return /\.[a-z][a-z\d]{0,5}$/i.test(path) ? path.slice(0, path.lastIndexOf('/') + 1) : `${path}/`
}

export function scopeOf(name: ScopeName, root: string): Scope {
  if (name === 'any') return { key: '', includes: () => true, sharesSite: () => true }
  if (name === 'domain') {
    const domain = domainOf(hostOf(root))
    const includes = (url: string): boolean => hostOf(url).endsWith(domain) && domainOf(hostOf(url)) === domain
    return { key: domain, includes, sharesSite: includes }
  }
  const site = siteOf(root)
  const folder = name === 'prefix' ? folderOf(root) : '/'
  const usualStart = originOf(root) + folder
  return {
    key: site + folder,
    sharesSite: (url) => siteOf(url) === site,
    includes: (url) =>
      url.startsWith(usualStart) || (siteOf(url) === site && `${targetOf(withoutQuery(url))}/`.startsWith(folder)),
  }
}
