/** Markup is ASCII in every encoding that reaches the parsers, so they work on bytes and decode only what is kept. */

export enum Byte {
  Space = 0x20,
  Bang = 0x21,
  DoubleQuote = 0x22,
  Hash = 0x23,
  Ampersand = 0x26,
  SingleQuote = 0x27,
  Dash = 0x2d,
  Dot = 0x2e,
  Slash = 0x2f,
  LessThan = 0x3c,
  Equals = 0x3d,
  GreaterThan = 0x3e,
  Question = 0x3f,
}

export function isSpace(byte: number): boolean {
  return byte <= Byte.Space && (byte === Byte.Space || byte === 0x0a || byte === 0x09 || byte === 0x0d || byte === 0x0c)
}

export function isLetter(byte: number): boolean {
  return ((byte | 0x20) - 0x61) >>> 0 < 26
}

export function isAlphanumeric(byte: number): boolean {
  return isLetter(byte) || (byte - 0x30) >>> 0 < 10
}

export function endsName(byte: number): boolean {
  return byte <= Byte.GreaterThan && (byte === Byte.GreaterThan || byte === Byte.Slash || isSpace(byte))
}

export function toLower(byte: number): number {
  return (byte - 0x41) >>> 0 < 26 ? byte | 0x20 : byte
}

/** Whether `lowerCase` stands at `at`, in any letter case. */
export function hasWord(bytes: Buffer, at: number, lowerCase: string): boolean {
  if (at + lowerCase.length > bytes.length) return false
  for (let i = 0; i < lowerCase.length; i++) if (toLower(bytes[at + i]!) !== lowerCase.charCodeAt(i)) return false
  return true
}

/** The offset of the next `byte`, or of the end. */
export function seek(bytes: Buffer, at: number, byte: number): number {
  const found = bytes.indexOf(byte, at)
  return found < 0 ? bytes.length : found
}

/**
 * Tests the four bytes of a little-endian word at once: zero if none is `byte`, else a mask for `firstMatch`. Over the
 * short runs of markup this beats both a loop on bytes and the native call behind `indexOf`.
 */
export function matchBytes(word: number, byte: number): number {
  const zeroed = word ^ Math.imul(byte, 0x01010101)
  return (zeroed - 0x01010101) & ~zeroed & 0x80808080
}

/** The place in its word, from 0 to 3, of the first byte that `matchBytes` found. */
export function firstMatch(mask: number): number {
  return (31 - Math.clz32(mask & -mask)) >> 3
}
