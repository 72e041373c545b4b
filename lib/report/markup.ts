import { escapeUTF8 } from 'entities/escape'
import { printable } from '../display.js'

const MAX_SHOWN_LENGTH = 200
const MAX_HREF_LENGTH = 8192

/** HTML of our own. Anything else that is put into `html` is escaped. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Part = Markup | string | number | false | undefined | Part[]

export function html(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(strings.reduce((source, string, at) => source + sourceOf(parts[at - 1]) + string))
}

function sourceOf(part: Part): string {
  if (part instanceof Markup) return part.source
  if (Array.isArray(part)) return part.map(sourceOf).join('')
  return part === undefined || part === false ? '' : escapeUTF8(printable(String(part)))
}

export function clip(text: string): string {
  return text.length > MAX_SHOWN_LENGTH ? `${text.slice(0, MAX_SHOWN_LENGTH).replace(/\p{Cs}$/u, '')}…` : text
}

/** A link if the URL is http(s), and otherwise text. */
export function link(url: string): Markup {
  const isLink = /^https?:\/\//i.test(url) && url.length <= MAX_HREF_LENGTH
  return isLink ? html`<a href="${url}">${clip(url)}</a>` : html`<span>${clip(url)}</span>`
}
