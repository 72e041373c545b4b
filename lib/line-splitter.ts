/** Stands for a line that was too long to keep. */
export const LINE_TOO_LONG: unique symbol = Symbol('line too long')

export type Line = string | typeof LINE_TOO_LONG

const LINE_BREAK = /\r\n|[\n\r]/

/** Splits text that arrives in pieces on LF, CRLF or CR. Unlike `readline`, it bounds the length of a line. */
export class LineSplitter {
  readonly #maxLength: number
  #partial: Line = ''
  #afterCarriageReturn = false

  constructor(maxLength: number) {
    this.#maxLength = maxLength
  }

  /** Returns the lines that `text` completes. */
  write(text: string): Line[] {
    if (text === '') return []
    const pieces = (this.#afterCarriageReturn && text[0] === '\n' ? text.slice(1) : text).split(LINE_BREAK)
    this.#afterCarriageReturn = text.endsWith('\r')
    const lines = pieces.map((piece, index) => this.#join(index === 0 ? this.#partial : '', piece))
    this.#partial = lines.pop()!
    return lines
  }

  /** Returns the last line, if it had no line break. */
  end(): Line[] {
    const last = this.#partial
    this.#partial = ''
    return last === '' ? [] : [last]
  }

  #join(start: Line, rest: string): Line {
    return start === LINE_TOO_LONG || start.length + rest.length > this.#maxLength ? LINE_TOO_LONG : start + rest
  }
}
