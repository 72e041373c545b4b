import { number } from '../display.js'
import { clip, html, type Markup } from './markup.js'
import { Counts } from './totals.js'

const MAX_BARS = 12
const TIME_LIMITS_MS = [10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000]

type Tone = 'good' | 'plain' | 'warn' | 'bad'
type Bar = [label: string, count: number, tone?: Tone]

export function toneOf(status: number | null): Tone {
  if (status === null || status >= 500) return 'bad'
  if (status >= 400) return 'warn'
  return status >= 300 ? 'plain' : 'good'
}

export function time(ms: number): string {
  return ms < 1000 ? `${ms} ms` : `${Number((ms / 1000).toFixed(1))} s`
}

export function statusChart(statuses: Counts<number | null>): Markup {
  const bars = [...statuses]
    .sort(([a], [b]) => (a ?? Number.POSITIVE_INFINITY) - (b ?? Number.POSITIVE_INFINITY))
    .map(([status, count]): Bar => [String(status ?? 'No response'), count, toneOf(status)])
  return chart('Status', largest(bars))
}

export function errorChart(errors: Counts<string>): Markup {
  const bars = [...errors].sort(([, a], [, b]) => b - a).map(([code, count]): Bar => [clip(code), count, 'bad'])
  return chart('Errors', largest(bars))
}

/** A deep crawl has several depths to a bar. */
export function depthChart(depths: Counts<number>): Markup {
  const sorted = [...depths].sort(([a], [b]) => a - b)
  const step = Math.ceil(((sorted.at(-1)?.[0] ?? 0) + 1) / MAX_BARS)
  const bars = new Counts<string>()
  for (const [depth, count] of sorted) {
    const from = depth - (depth % step)
    bars.add(step === 1 ? number(from) : `${number(from)}–${number(from + step - 1)}`, count)
  }
  return chart('Depth', [...bars])
}

export function timeChart(times: Counts<number>): Markup {
  const bars = TIME_LIMITS_MS.map((limit): Bar => [`≤ ${time(limit)}`, 0])
  bars.push([`> ${time(TIME_LIMITS_MS.at(-1)!)}`, 0])
  // `findIndex` gives -1 past the last limit, and that is the last bar.
  for (const [ms, count] of times) bars.at(TIME_LIMITS_MS.findIndex((limit) => ms <= limit))![1] += count
  const isFilled = ([, count]: Bar): boolean => count > 0
  return chart('Response time', bars.slice(bars.findIndex(isFilled), bars.findLastIndex(isFilled) + 1))
}

/** Keeps the order, and sums up the smallest bars if there are too many. */
function largest(bars: Bar[]): Bar[] {
  if (bars.length <= MAX_BARS) return bars
  const rest = new Set(bars.toSorted(([, a], [, b]) => b - a).slice(MAX_BARS - 1))
  const count = [...rest].reduce((sum, bar) => sum + bar[1], 0)
  return [...bars.filter((bar) => !rest.has(bar)), [`${number(rest.size)} others`, count]]
}

function chart(title: string, bars: Bar[]): Markup {
  const most = Math.max(...bars.map(([, count]) => count))
  const rows = bars.map(([label, count, tone = 'plain']) => {
    const width = count === 0 ? 0 : Math.max(1, (100 * count) / most)
    return html`<tr><th scope="row">${label}</th>
<td class="bar"><svg class="${tone}" aria-hidden="true"><rect width="${width.toFixed(1)}%" height="100%" rx="3"/></svg></td>
<td class="number">${number(count)}</td></tr>`
  })
  const body = rows.length > 0 ? html`<table>${rows}</table>` : html`<p class="quiet">None.</p>`
  return html`<section class="card chart"><h2>${title}</h2>${body}</section>`
}
