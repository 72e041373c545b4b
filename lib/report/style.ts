export const STYLE: string = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --line: #e1e4e9; --text: #1b2028; --quiet: #5d6675;
  --plain: #2a62c9; --good: #17784a; --warn: #a15c00; --bad: #c42b35;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #101318; --card: #191d24; --line: #2c323c; --text: #e4e8ee; --quiet: #98a2b1;
    --plain: #7fabff; --good: #57c98c; --warn: #eab04f; --bad: #ff8088;
  }
}
* { box-sizing: border-box; margin: 0; padding: 0 }
body {
  display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; max-width: 1120px; margin: auto; padding: 36px 20px;
  background: var(--page); color: var(--text); font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
}
h1 { font-size: 28px; letter-spacing: -.02em }
h2 { font-size: 16px; margin-bottom: 4px }
a { color: var(--plain); text-decoration: none }
a:hover { text-decoration: underline }
li { list-style: none }
li + li, details, details ul { margin-top: 4px }
summary { cursor: pointer; color: var(--quiet) }
code { font-size: 13px }
table { width: 100%; margin-top: 8px; border-collapse: collapse }
th { text-align: left; font-weight: 400; white-space: nowrap }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 16px }
dd { font-size: 24px; font-weight: 650 }
.card { padding: 16px 20px; border: 1px solid var(--line); border-radius: 10px; background: var(--card); overflow-x: auto }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(400px, 100%), 1fr)); gap: 16px }
.chart th { min-width: 96px; padding: 3px 0 }
.bar { width: 100%; padding: 0 12px }
.bar svg { display: block; width: 100%; height: 14px; fill: currentColor; opacity: .85 }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
.list th { color: var(--quiet); font-size: 12px; font-weight: 600 }
.list th, .list td { padding: 8px 0 8px 16px; vertical-align: top }
.list td { border-top: 1px solid var(--line) }
.list tr > :first-child { width: 1%; padding-left: 0; white-space: nowrap }
.list td.number { width: 1% }
#broken td + td { width: 46% }
#redirects th:nth-child(n + 3), #slowest th:nth-child(n + 3) { text-align: right }
.badge {
  display: inline-block; min-width: 42px; padding: 1px 8px; border-radius: 5px; text-align: center;
  background: color-mix(in srgb, currentColor 13%, transparent); font-size: 12px; font-weight: 650;
}
.via { padding-left: 16px; font-size: 12px }
ol .badge { margin-right: 4px }
.quiet, .quiet a, dt { color: var(--quiet) }
.plain { color: var(--plain) }
.good { color: var(--good) }
.warn { color: var(--warn) }
.bad { color: var(--bad) }
`
