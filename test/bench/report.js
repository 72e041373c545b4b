import { median } from './measure.js'

const MEASURES = [
  { key: 'wall', title: 'Wall s', digits: 2 },
  { key: 'cpu', title: 'CPU s', digits: 2 },
  { key: 'peak', title: 'Peak MB', digits: 0 },
]
const EXAMPLES = 3

/** A Markdown table of medians, from a Map of each crawler's runs. Ratios are to `baseline`, if it ran. */
export function table(runsByCrawler, baseline) {
  const medianOf = (name, read) => median(runsByCrawler.get(name).map(read))
  const cell = (name, { key, digits }) => {
    const value = medianOf(name, (run) => run[key])
    if (name === baseline || !runsByCrawler.has(baseline)) return value.toFixed(digits)
    return `${value.toFixed(digits)} (${(value / medianOf(baseline, (run) => run[key])).toFixed(2)}x)`
  }
  const header = ['Crawler', 'Pages', 'MB served', ...MEASURES.map(({ title }) => title)]
  const rows = [...runsByCrawler.keys()].map((name) => [
    name,
    String(medianOf(name, (run) => run.pages.size)),
    (medianOf(name, (run) => run.bytes) / 1e6).toFixed(1),
    ...MEASURES.map((measure) => cell(name, measure)),
  ])
  const widths = header.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column].length)))
  return [header, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((row) => `| ${row.map((text, column) => text.padEnd(widths[column])).join(' | ')} |`)
    .join('\n')
}

/** How one set of pages differs from the expected one, or '' if it does not. */
export function difference(pages, expected) {
  const describe = (label, from, other) => {
    const paths = [...from].filter((path) => !other.has(path))
    return paths.length > 0 ? [`${paths.length} ${label}, such as ${paths.slice(0, EXAMPLES).join(' ')}`] : []
  }
  return [...describe('missed', expected, pages), ...describe('extra', pages, expected)].join('; ')
}
