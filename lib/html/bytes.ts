/** Markup is ASCII in every encoding that reaches the parsers, so they work on bytes and decode only what is kept. */

export const enum Byte {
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

/** The next `byte`, or the end. Over the short runs of markup, a loop beats the native call behind `indexOf`. */
export function seek(bytes: Buffer, at: number, byte: number): number {
  const length = bytes.length
  while (at < length && bytes[at] !== byte) at++
  return at
}
