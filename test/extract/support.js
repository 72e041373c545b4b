import { createExtractor } from '../../dist/extract/extractor.js'
import { readSelect } from '../../dist/extract/plan.js'

const NOTHING = { select: [], match: [], follow: [], meta: false, text: false, markdown: false }
export const SITE = 'http://site.test'

export function extract(body, plan, page) {
  const facts = { url: `${SITE}/a/page`, contentType: 'text/html', charset: undefined, ...page }
  return createExtractor({ ...NOTHING, ...plan })(Buffer.from(body), facts)
}

export const field = (name, spec, all = false) => ({ name, all, ...readSelect(spec) })
export const selectAll = (body, spec, page) => extract(body, { select: [field('x', spec, true)] }, page).data.x
export const markdown = (body, page) => extract(body, { markdown: true }, page).markdown
