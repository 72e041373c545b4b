import { createHash } from 'node:crypto'
import { bytes, number, plural } from '../display.js'
import type { BrokenLink, BrokenLinks, Referrer } from './broken-links.js'
import { depthChart, errorChart, statusChart, time, timeChart, toneOf } from './charts.js'
import { clip, html, link, Markup, type Part } from './markup.js'
import type { Row } from './records.js'
import type { Chain } from './redirects.js'
import type { Shortlist } from './shortlist.js'
import { STYLE } from './style.js'
import type { Totals } from './totals.js'

const OPEN_REFERRERS = 3
const STYLE_HASH = createHash('sha256').update(STYLE).digest('base64')
const POLICY = `default-src 'none'; style-src 'sha256-${STYLE_HASH}'; base-uri 'none'; form-action 'none'`
const ENDINGS: Record<Chain['ending'], Markup> = {
  page: html`<span class="quiet">A page</span>`,
  unfetched: html`<span class="quiet">Not followed</span>`,
  broken: html`<span class="badge bad">Broken</span>`,
  loop: html`<span class="badge bad">Loop</span>`,
}

export interface Findings {
  totals: Totals
  broken: BrokenLinks
  redirects: number
  chains: Shortlist<Chain>
  /** The records of the slots in `chains`. */
  hops: Map<number, Row>
  badLines: number
}

export function renderPage(findings: Findings): string {
  const { totals, badLines } = findings
  const passedOver = badLines === 1 ? 'was not a record, and was' : 'were not records, and were'
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Crawl report${totals.firstSeed && `: ${clip(totals.firstSeed)}`}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
${header(totals)}
${badLines > 0 && html`<p class="card warn" id="bad-lines">${plural(badLines, 'line')} ${passedOver} passed over.</p>`}
${figures(findings)}
<div class="charts">
${[statusChart(totals.statuses), timeChart(totals.times), depthChart(totals.depths), errorChart(totals.errors)]}
</div>
${brokenSection(findings.broken)}
${chainSection(findings)}
${slowestSection(totals.slowest)}
</body>
</html>
`.source
}

function header({ firstSeed, hasOtherSeeds, lastFetch }: Totals): Markup {
  const date = Number.isFinite(lastFetch) && new Date(lastFetch).toISOString().replace(/T(.{5}).*/, ' $1 UTC')
  return html`<header><h1>Crawl report</h1>
<p>${firstSeed && link(firstSeed)}${hasOtherSeeds && ' and other seeds'}</p>
${date && html`<p class="quiet">Last fetched ${date}</p>`}</header>`
}

function figures({ totals, broken, redirects }: Findings): Markup {
  const figure = (name: string, value: string, tone = ''): Markup =>
    html`<div class="card"><dt>${name}</dt><dd class="${tone}">${value}</dd></div>`
  const within = (share: number): string => {
    const ms = totals.percentile(share)
    return ms === undefined ? '–' : time(ms)
  }
  return html`<dl>${[
    figure('Pages', number(totals.pages)),
    figure('Broken links', number(broken.count), broken.count > 0 ? 'bad' : 'good'),
    figure('Redirects', number(redirects)),
    figure('Size', bytes(totals.bytes)),
    figure('Median time', within(0.5)),
    figure('95th percentile', within(0.95)),
  ]}</dl>`
}

function section(id: string, title: string, note: Part, columns: string[], rows: Markup[]): Markup {
  const head = columns.map((column) => html`<th scope="col">${column}</th>`)
  const body = html`<p class="quiet">${note}</p><table><thead><tr>${head}</tr></thead><tbody>${rows}</tbody></table>`
  return html`<section class="card list" id="${id}"><h2>${title}</h2>
${rows.length > 0 ? body : html`<p class="quiet">None.</p>`}</section>`
}

function badge({ status, error }: Row): Markup {
  return html`<span class="badge ${error ? 'bad' : toneOf(status)}">${status ?? clip(error ?? 'No response')}</span>`
}

function detail(text: string | undefined): Part {
  return text && html`<div class="quiet"><bdi>${clip(text)}</bdi></div>`
}

function brokenSection(broken: BrokenLinks): Markup {
  const list = broken.list()
  const note = [
    list.length < broken.count && `The first ${number(list.length)} of ${number(broken.count)} are shown. `,
    'The most linked come first.',
    !broken.sawLinks && html` Crawl <code>--with links</code> to see every page that links to each.`,
  ]
  const rows = list.map(
    (each) => html`<tr><td>${badge(each.row)}</td><td>${link(each.row.url)}${detail(each.row.message)}</td>
<td>${referrerList(each)}</td></tr>`,
  )
  return section('broken', 'Broken links', note, ['Status', 'URL', 'Linked from'], rows)
}

function referrerList({ referrers: { items, count } }: BrokenLink): Markup {
  if (count === 0) return html`<span class="quiet">A seed</span>`
  const item = ({ url, via }: Referrer): Markup =>
    html`<li>${link(url)}${via && html`<div class="quiet via">through ${link(via)}</div>`}</li>`
  const first = html`<ul>${items.slice(0, OPEN_REFERRERS).map(item)}</ul>`
  if (count <= OPEN_REFERRERS) return first
  const cut = items.length < count && html`<li class="quiet">The first ${items.length} are shown.</li>`
  return html`${first}<details><summary>${plural(count, 'page')} in all</summary>
<ul>${items.slice(OPEN_REFERRERS).map(item)}${cut}</ul></details>`
}

function chainSection({ chains: { items, count }, hops }: Findings): Markup {
  const note = [
    items.length < count && `${number(items.length)} of ${number(count)} are shown. `,
    'Those that go wrong come first, then the longest.',
  ]
  const rows = items.map(({ slots, length, ending }) => {
    const steps = slots.flatMap((slot) => hops.get(slot) ?? [])
    const beyond = steps.at(-1)?.location
    const rest = length > steps.length && html` <span class="quiet">and ${number(length - steps.length)} more</span>`
    return html`<tr><td>${ENDINGS[ending]}</td><td><ol>
${steps.map((row) => html`<li>${badge(row)} ${link(row.url)}</li>`)}
${beyond && html`<li><span class="badge quiet">→</span> ${link(beyond)}${rest}</li>`}</ol></td>
<td class="number">${number(length)}</td></tr>`
  })
  return section('redirects', 'Redirect chains', note, ['Ends in', 'Chain', 'Redirects'], rows)
}

function slowestSection({ items, count }: Shortlist<Row>): Markup {
  const rows = items.map(
    (row) => html`<tr><td>${badge(row)}</td><td>${link(row.url)}${detail(row.title)}</td>
<td class="number">${bytes(row.bytes ?? 0)}</td><td class="number">${time(row.ms!)}</td></tr>`,
  )
  const note = `The slowest ${number(items.length)} of ${plural(count, 'response')}.`
  return section('slowest', 'Slowest pages', note, ['Status', 'Page', 'Size', 'Time'], rows)
}
