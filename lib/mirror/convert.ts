import { existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { BoundedCache } from '../bounded-cache.js'
import type { Table } from '../frontier/frontier.js'
import { isHtml } from '../html/facts.js'
import { MAX_REDIRECTS } from '../url/limits.js'
import type { Mirror, Saved } from './mirror.js'
import { rewriteLinks } from './rewrite.js'

/** Rewrites every saved page and style sheet. It works from their originals, so it may be cut short and done again. */
export async function convertLinks(mirror: Mirror, saved: Table<Saved>, isCancelled: () => boolean): Promise<void> {
  const files = new BoundedCache<string>(2 ** 24, (url) => 100 + 2 * url.length)

  async function lookUp(url: string, hops = 0): Promise<string> {
    const found = await saved.get(url)
    if (!found || hops > MAX_REDIRECTS) return ''
    return 'file' in found ? found.file : lookUp(found.location, hops + 1)
  }

  async function fileOf(url: string): Promise<string | undefined> {
    let file = files.get(url)
    if (file === undefined) files.set(url, (file = await lookUp(url)))
    return file || undefined
  }

  for await (const page of saved.values()) {
    if (isCancelled()) return
    if (!('file' in page) || !(isHtml(page.contentType) || page.contentType === 'text/css')) continue
    const { url, file, contentType = '', charset } = page
    const [shown, original] = [join(mirror.root, file), mirror.originalOf(file)]
    const isConverted = existsSync(original)
    if (!isConverted && !existsSync(shown)) continue
    const served = readFileSync(isConverted ? original : shown)
    // A page past the rewriter's limits stays as it was served.
    const converted = await rewriteLinks(served, { url, file, contentType, charset }, fileOf).catch((error) =>
      error instanceof RangeError ? served : Promise.reject(error),
    )
    const partial = mirror.writePartial(converted)
    if (!isConverted) {
      mkdirSync(dirname(original), { recursive: true })
      renameSync(shown, original)
    }
    renameSync(partial, shown)
    await setImmediate()
  }
}
