// Scripts that run in the page. They are text because this project is compiled without the DOM's types.

export interface Look {
  isComplete: boolean
  /** Milliseconds since the DOM last changed. */
  quietFor: number
  hasAwaited: boolean
}

export interface Snapshot {
  /** Null if it is too long. */
  html: string | null
  hrefs: string[]
}

/** Runs before the page's scripts, in their world. It shuts the ways out that make no request to intercept. */
export const PREPARE = `{
  delete globalThis.RTCPeerConnection
  delete globalThis.webkitRTCPeerConnection
  globalThis.open = () => null
  History.prototype.back = History.prototype.go = () => {}
  navigation.addEventListener('navigate', (event) => {
    if (!event.destination.sameDocument && !event.destination.url.startsWith('http')) event.preventDefault()
  })
  // These belong to the tab, and would pass from one page to the next.
  if (self === top) {
    name = ''
    try { sessionStorage.clear() } catch {}
  }
}`

// The rest run in an isolated world: it shares the DOM, but not the globals that a page may have replaced.

export const WATCH = `
  let changedAt = performance.now()
  const note = () => { changedAt = performance.now() }
  new MutationObserver(note).observe(document, { subtree: true, childList: true, characterData: true, attributeFilter: ['href'] })
  addEventListener('DOMContentLoaded', note)`

export function look(waitFor: string | undefined): string {
  return `({
    isComplete: document.readyState === 'complete',
    quietFor: performance.now() - changedAt,
    hasAwaited: ${waitFor === undefined ? true : `document.querySelector(${JSON.stringify(waitFor)}) !== null`},
  })`
}

export function snapshot(url: string, maxLength: number): string {
  return `(() => {
    for (const unshown of document.querySelectorAll('noscript')) unshown.remove()
    // After history.pushState(), relative links no longer start from the URL that was fetched.
    if (document.baseURI.split('#')[0] !== ${JSON.stringify(url)} && !document.querySelector('base[href]')) {
      document.head?.prepend(Object.assign(document.createElement('base'), { href: document.baseURI }))
    }
    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : ''
    const html = doctype + (document.documentElement?.outerHTML ?? '')
    if (html.length > ${maxLength}) return { html: null, hrefs: [] }
    return { html, hrefs: [...new Set(Array.from(document.links, (link) => link.href))] }
  })()`
}
