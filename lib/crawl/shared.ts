// What a crawl that is shared through Redis asks of a worker's options.
import { hostname } from 'node:os'
import { resolve } from 'node:path'
import type { Frontier } from '../frontier/frontier.js'
import type { CrawlOptions, Settings } from '../options/options.js'
import { withPeers } from '../peers.js'

const PACKAGES = 'bullmq ioredis'

export async function openShared(url: string, name: string): Promise<Frontier> {
  const { RedisFrontier } = await withPeers('redis', PACKAGES, () => import('../frontier/redis/redis-frontier.js'))
  return RedisFrontier.open({ url, name })
}

export function loadObserver(): Promise<typeof import('../frontier/redis/observe.js')> {
  return withPeers('redis', PACKAGES, () => import('../frontier/redis/observe.js'))
}

/** Without those that each worker gives for itself. */
export function sharedOptions(options: CrawlOptions): CrawlOptions {
  return { ...options, output: undefined, concurrency: undefined, proxy: undefined, chromium: undefined }
}

/** Each worker's output has a mark of its own. */
export function outputKey({ redis }: Settings, path: string | undefined): string {
  return redis === undefined ? '' : `${hostname()} ${path === undefined ? '' : resolve(path)}`
}
