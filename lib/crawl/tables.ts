/** Which file is ours, and how much of it is safe. */
export const OUTPUT_TABLE = 'output'
/** The options of the last run. */
export const OPTIONS_TABLE = 'options'
/** Every seed's entry, by its URL. */
export const SEEDS_TABLE = 'seeds'
/** How far refreshing and reporting have got. A crawl without it has fetched nothing. */
export const COURSE_TABLE = 'course'
export const SHAPES_TABLE = 'shapes'

/** Starting over always remembers the file, in order to empty it; with `inherit`, also what to crawl and how. */
export function keptByFresh(inherits: boolean): string[] {
  return inherits ? [OUTPUT_TABLE, OPTIONS_TABLE, SEEDS_TABLE, 'sites', 'logins'] : [OUTPUT_TABLE]
}
