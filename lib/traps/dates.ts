/** Telling a calendar's page from others, and its dates from what else it says. */

const LOCALES = 'en de fr es it pt nl sv da nb fi pl cs hu ro tr ru uk el id'.split(' ')
const UNITS = new Set(
  'calendar day week month year today kw w am pm offset 年 月 日 号 號 周 週 第 년 월 일'.split(' '),
)
/** Words that may stand between the parts of a date. */
const JOINERS = new Set('st nd rd th of de del the t г'.split(' '))

const CALENDAR_URL =
  /(?<![a-z])(?:[ck]alend[a-z]{0,6}|cal|agenda|day|week|month|year|date)(?![a-z])|(?<!\d)(?:19|20)\d\d[-/](?:0?[1-9]|1[0-2])(?!\d)/i
const NOTHING_ON =
  /\bno (?:\w{1,12} )?(?:events|appointments|bookings)|nothing (?:is )?(?:scheduled|planned)|[没沒暂暫][有无無].{0,4}(?:活动|活動|日程|事件|安排)|予定はありません/i
const NUMERIC_DATE =
  /(?<!\d)(?:\d{3,5}[-/]\d\d?(?:[-/]\d\d?)?|\d{4}\.\d\d?\.\d\d?|(?:\d\d?[-/.]){2}\d{2,4}|\d\d?\/\d{4}|\d\d?:\d\d)(?!\d)/g
const EASTERN_NAME = /(?:星期|[周週])[一二三四五六日天]|[一二三四五六七八九十]{1,3}[月日]|[月火水木金土日]曜日?/g
const TOKEN = /\d+|[年月日号號周週第년월일]|[^\P{L}年月日号號周週第년월일]+/gu
const SHORTEST_MONTH = 28
const LONGEST_MONTH = 31
const MAX_HEADING_LENGTH = 60

let names: Set<string> | undefined

/** The names of months and weekdays, in full and short. */
function dateNames(): Set<string> {
  if (names !== undefined) return names
  names = new Set()
  for (const locale of LOCALES) {
    // Other languages' short names are too often English words.
    for (const width of locale === 'en' ? (['long', 'short'] as const) : (['long'] as const)) {
      for (const options of [{ month: width }, { month: width, weekday: width, day: 'numeric' } as const]) {
        const format = new Intl.DateTimeFormat(locale, options)
        for (let month = 0; month < 12; month++) {
          for (const word of tokensOf(format.format(new Date(2001, month, 15)))) if (!isNumber(word)) names.add(word)
        }
      }
    }
  }
  for (const joiner of JOINERS) names.delete(joiner)
  return names
}

const tokensOf = (text: string): string[] => text.toLowerCase().match(TOKEN) ?? []
const isNumber = (token: string): boolean => token.charCodeAt(0) <= 0x39
const isYear = (token: string): boolean => token.length === 4 && token >= '1000' && token < '3000'
const fitsDate = (token: string): boolean => Number(token) <= LONGEST_MONTH || isYear(token)

/** For a page whose URL holds a number. */
export function isCalendar(path: string, runs: string[]): boolean {
  if (CALENDAR_URL.test(path) || hasDayGrid(runs) || runs.some((run) => NOTHING_ON.test(run))) return true
  const heading = runs[0] ?? ''
  if (heading.length > MAX_HEADING_LENGTH || !/\d{4}/.test(heading)) return false
  return heading.search(NUMERIC_DATE) >= 0 || tokensOf(heading).some((word) => word === '年' || dateNames().has(word))
}

function hasDayGrid(runs: string[]): boolean {
  let day = 0
  for (const run of runs) {
    if (run.length > 3 || Number(run) !== day + 1) continue
    if (++day > LONGEST_MONTH) return false
  }
  return day >= SHORTEST_MONTH
}

/** The words and numbers of `text` that are no part of a date. `own` are the numbers in the page's URL. */
export function withoutDates(text: string, own: ReadonlySet<string>): string {
  const plain = text.replace(/&#?\w{1,8};|(?:\bweek |\bW|\bKW |第)\d\d?(?!\d)/gi, ' ')
  const tokens = tokensOf(plain.replace(NUMERIC_DATE, ' ').replace(EASTERN_NAME, ' day '))
  const kept: string[] = []
  let numbers: string[] = []
  const isNotice = NOTHING_ON.test(text)
  let isDate = false
  const flush = (): void => {
    // The number in "Room 12" stays, as does that in "March 5: 7919".
    for (const number of numbers) {
      const isDated = isDate || isNotice ? fitsDate(number) || own.has(number) : isYear(number) && own.has(number)
      if (!isDated) kept.push(number)
    }
    numbers = []
    isDate = false
  }
  for (const token of tokens) {
    if (isNumber(token)) numbers.push(token)
    else if (UNITS.has(token) || dateNames().has(token)) isDate = true
    else if (!JOINERS.has(token)) {
      flush()
      kept.push(token)
    }
  }
  isDate ||= kept.length === 0
  flush()
  return kept.join(' ')
}

/** A link from a calendar, such as "add an event", without the date that it passes on. */
export function withoutDateValues(href: string, own: ReadonlySet<string>): string {
  const hasDate = (href.match(/\d+/g) ?? []).some((number) => isYear(number) && own.has(number))
  // An event's id may equal the month's number by chance.
  const mayPassOn = href.includes('?') || CALENDAR_URL.test(href)
  const isPassedOn = (number: string): boolean => own.has(number) && (mayPassOn || number.length > 4)
  return href
    .replace(/%2F/gi, '/')
    .replace(/%3D/gi, '=')
    .replace(NUMERIC_DATE, '')
    .replace(/\d+/g, (number) => (isPassedOn(number) || (hasDate && fitsDate(number)) ? '' : number))
}
