// A browser's requests are made as the page's own was, so renderPages() has to know what fetched a page.
import type { Entry } from '../frontier/frontier.js'
import type { Settings } from '../options/options.js'
import type { Content } from '../page/content.js'
import type { VisitContext } from './context.js'
import type { HostGate } from './host-gate.js'
import type { Origins } from './origins.js'
import type { Requester } from './requester.js'

export interface Fetcher {
  context: VisitContext
  settings: Settings
  requester: Requester
  origins: Origins
  gate: HostGate
}

export interface Provenance {
  fetcher: Fetcher
  entry: Entry
}

/** Filled only when pages are to be rendered. */
export const provenances = new WeakMap<Content, Provenance>()
