/** Finding the session ids that a page's URL and links carry. */

const PARAMETER = /[?&;]([^=?&;/]*)=([^?&;/]*)/g
const SESSION_NAME = /^(?:s|sid|.*sess(?:ion)?[_-]?(?:id|key|token)?|cfid|cftoken|oscsid|zenid)$/i
const SESSION_SEGMENT = /^(?:\(S\(|(?:sid|sess|session)[-_=]?\d)/i
const ID = /^(?=[\w=()-]{6,128}$).*(?:\d[a-zA-Z]|\d{6}|[A-Z][a-z]?[A-Z][a-z]{1,2}[A-Z])/
const LONG_ID = /^(?=.*\d[a-z])[\w-]{16,128}$/i
const PRINTED_ID = /[\w-]{4,}/g
/** An id too short to be known by its value is known by its label. */
const SHORT_ID = /(?<=\b(?:session|sid)(?: id)?[\s:=#]{1,3})\w{1,3}\b/gi
const MAX_SLOTS = 16

/** A place for a value in a URL: a parameter by its name, or a path segment by its position. */
interface Slot {
  key: string
  value: string
  start: number
  isNamed: boolean
}

export interface Sessions {
  /** Takes the page's ids out of a text. */
  unprint: (text: string) => string
  /** Takes the session out of a path and query. */
  strip: (path: string) => string
}

/** All arguments are paths with their queries, on one site. */
export function sessionsOf(own: string, links: string[]): Sessions | undefined {
  const linkSlots = links.map(slotsOf)
  const keys = new Set<string>()
  const ids = new Set<string>()
  for (const slot of slotsOf(own)) {
    const values = [slot.value]
    const places = new Set([without(own, [slot])])
    for (const [i, slots] of linkSlots.entries()) {
      const same = slots.find(({ key }) => key === slot.key)
      if (same === undefined) continue
      values.push(same.value)
      places.add(without(links[i]!, [same]))
    }
    // An item's id belongs to one kind of page; a session's rides on links to all kinds.
    const rides = places.size > 1 && values.length > links.length / 2
    const isId = (value: string): boolean => value.length <= 128 && (rides ? ID : LONG_ID).test(value)
    const isLeaf = !rides && slot.key.startsWith('/') && slot.start + slot.value.length === own.length
    if (!slot.isNamed && (isLeaf || values.filter(isId).length < values.length / 2)) continue
    keys.add(slot.key)
    for (const value of values) for (const part of value.match(PRINTED_ID) ?? []) ids.add(part)
  }
  if (keys.size === 0) return undefined
  const strip = (path: string): string =>
    without(
      path,
      slotsOf(path).filter(({ key }) => keys.has(key)),
    )
  const unprint = (text: string): string =>
    text.replace(PRINTED_ID, (word) => (ids.has(word) ? '' : word)).replace(SHORT_ID, '')
  return { strip, unprint }
}

function slotsOf(path: string): Slot[] {
  const slots: Slot[] = []
  let start = 0
  let previous = ''
  for (const [i, value] of path.split(/[?;]/, 1)[0]!.split('/', MAX_SLOTS).entries()) {
    const isNamed = SESSION_SEGMENT.test(value) || (SESSION_NAME.test(previous) && /\d|.{8}/.test(value))
    if (value !== '') slots.push({ key: `/${i}`, value, start, isNamed })
    start += value.length + 1
    previous = value
  }
  for (const { 0: whole, 1: key, 2: value, index } of path.matchAll(PARAMETER)) {
    if (slots.length === 2 * MAX_SLOTS) break
    slots.push({
      key: key!,
      value: value!,
      start: index + whole.length - value!.length,
      isNamed: SESSION_NAME.test(key!),
    })
  }
  return slots
}

function without(path: string, slots: Slot[]): string {
  return slots.reduceRight((rest, { start, value }) => rest.slice(0, start) + rest.slice(start + value.length), path)
}
