/** Byte order marks, zero-width spaces, soft hyphens and direction marks, which come along with pasted text. */
const INVISIBLE = /[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]/g
/** Joiners are part of the spelling inside a Persian word, but not at its ends. Ctrl-Z ends a DOS file. */
const STRAY_ENDS = new Set('\u200c\u200d\x1a')
const CHINESE_STOPS = new Set('。，；、')
const WRAPPERS = new Set(['""', "''", '``', '<>', '()', '“”', '‘’', '«»', '＂＂', '（）', '「」', '《》', '【】'])
const MAX_WRAPPERS = 3
const LIST_MARKER = /^(?:[-*•]\s+|\d{1,6}(?:[.)]\s+|、\s*))/
const FULL_WIDTH = /[\uff01-\uff5e]/g
const SCHEME_AND_HOST = /^(?:[a-zａ-ｚ]+[:：][/／]{2})?[^/／?？#]*[／？]?/i

export function withoutInvisibles(text: string): string {
  return text.replace(INVISIBLE, '')
}

/** Takes away what people type around a URL, and mends the punctuation of a Chinese or Japanese keyboard. */
export function tidy(typed: string): string {
  let text = withoutInvisibles(typed).trim().replace(LIST_MARKER, '')
  for (let round = 0; round < MAX_WRAPPERS; round++) {
    if (STRAY_ENDS.has(text.charAt(0))) text = text.slice(1)
    const last = text.slice(-1)
    if (STRAY_ENDS.has(last) || CHINESE_STOPS.has(last)) text = text.slice(0, -1)
    else if (WRAPPERS.has(text.charAt(0) + last)) text = text.slice(1, -1)
    text = text.trim()
  }
  return /[\u3002\uff01-\uff5e]/.test(text) ? mendFullWidth(text) : text
}

/** Real paths hold full-width characters, so a path is changed only if it starts with a full-width slash. */
function mendFullWidth(text: string): string {
  const start = SCHEME_AND_HOST.exec(text)![0]
  const end = /[／？]$/.test(start) ? text.length : start.length
  const mended = text.slice(0, end).replace(FULL_WIDTH, (char) => char.normalize('NFKC'))
  return mended.replaceAll('。', '.') + text.slice(end)
}
