import type { Content } from './content.js'
import { pageOf } from './page.js'

/** The records that a page gives, once filters and `each` have had their say. */
export function recordsOf(page: object, content: Content): object[] {
  if (content.isUnwanted) return []
  return content.items?.map((data) => Object.assign(pageOf(page, content), { data })) ?? [page]
}
