// A site's pages repeat the same links, so a thread sends each URL once and afterwards only its number.

const MAX_CHARACTERS = 2 ** 22

/** What a reader needs in order to keep up with a writer. */
export interface UrlUpdate {
  /** The number of the first of `urls`. At 0 the table starts again. */
  from: number
  urls: string[]
}

export class UrlWriter {
  readonly #numbers = new Map<string, number>()
  #unsent: string[] = []
  #characters = 0

  numberOf(url: string): number {
    let number = this.#numbers.get(url)
    if (number === undefined) {
      this.#numbers.set(url, (number = this.#numbers.size))
      this.#unsent.push(url)
      this.#characters += url.length
    }
    return number
  }

  /** Goes with the numbers given since the last update. */
  update(): UrlUpdate {
    const update = { from: this.#numbers.size - this.#unsent.length, urls: this.#unsent }
    this.#unsent = []
    if (this.#characters > MAX_CHARACTERS) {
      this.#numbers.clear()
      this.#characters = 0
    }
    return update
  }
}

export function applyUpdate(table: string[], { from, urls }: UrlUpdate): void {
  table.length = from
  for (const url of urls) table.push(url)
}
