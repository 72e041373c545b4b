import {
  createWriteStream,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { BoundedCache } from '../bounded-cache.js'
import { codeOf, writeFailure } from '../errors.js'
import type { Spool } from '../fetch/body-plan.js'
import { makeFolder } from '../files.js'
import type { Table } from '../frontier/frontier.js'
import type { Content } from '../page/content.js'
import { shortHash, wishedName } from './names.js'

const WORK = '.crawlpipe'
const FOLDER = '/'

export type Saved =
  { url: string; file: string; contentType?: string; charset?: string } | { url: string; location: string }

export interface MirrorTables {
  /** Who has each name, whatever its letter case: a URL, or FOLDER. */
  owners: Table<string>
  saved: Table<Saved>
}

/** A folder of bodies as they were served. The first URL to want a name gets it, and a later one gets a hash added. */
export class Mirror {
  readonly #partial: string
  readonly #folders = new BoundedCache<string>(2 ** 21, (wish) => 100 + 2 * wish.length)
  #hasOriginals: boolean
  #partials = 0

  constructor(readonly root: string) {
    this.#partial = join(root, WORK, 'partial')
    this.#hasOriginals = existsSync(this.originalOf(''))
  }

  /** Where a file waits as it was served, while the mirror shows it with its links converted. */
  originalOf(file: string): string {
    return join(this.root, WORK, 'original', file)
  }

  spool(): Spool {
    const path = this.#partialPath()
    const stream = createWriteStream(path)
    stream.once('close', () => stream.writableFinished || rmSync(path, { force: true }))
    return { path, stream }
  }

  /** Gives the file's path within the mirror. */
  async save({ url, head, body, spooled }: Content, { owners, saved }: MirrorTables): Promise<string> {
    try {
      const source = spooled ?? this.writePartial(body as Buffer)
      const { folders, stem, ending } = wishedName(url, head?.contentType)
      const folder = await this.#makeFolder(folders, owners)
      for (let clashes = 0; ; clashes++) {
        const file = `${folder}/${stem}${clashes ? `~${shortHash(url + clashes)}` : ''}${ending}`
        if (!(await claim(owners, file, url, () => renameSync(source, `${this.root}/${file}`)))) continue
        if (this.#hasOriginals) rmSync(this.originalOf(file), { force: true })
        saved.put(url, { url, file, contentType: head?.contentType, charset: head?.charset })
        return file
      }
    } catch (error) {
      throw writeFailure(this.root, error)
    }
  }

  /** A file that is whole, and has only to be renamed into place. */
  writePartial(body: Buffer): string {
    const path = this.#partialPath()
    writeFileSync(path, body)
    return path
  }

  tidy(): void {
    if (this.#partials === 0) return
    rmSync(this.#partial, { recursive: true, force: true })
    if (readdirSync(join(this.root, WORK)).length === 0) rmdirSync(join(this.root, WORK))
    this.#partials = 0
  }

  #partialPath(): string {
    try {
      if (this.#partials === 0) makeFolder(this.#partial)
    } catch (error) {
      throw writeFailure(this.root, error)
    }
    return `${this.#partial}/${this.#partials++}`
  }

  async #makeFolder(wished: string[], owners: Table<string>): Promise<string> {
    const wish = wished.join('/')
    let path = this.#folders.get(wish)
    if (path !== undefined) return path
    const parent = wished.length > 1 ? `${await this.#makeFolder(wished.slice(0, -1), owners)}/` : ''
    path = parent + wished.at(-1)
    while (!(await claim(owners, path, FOLDER, () => mkdirSync(join(this.root, path as string), { recursive: true }))))
      path += '~'
    this.#folders.set(wish, path)
    return path
  }
}

/** Creates `path` for `owner`, unless it is another's or something of the other kind is in the way. */
async function claim(owners: Table<string>, path: string, owner: string, create: () => void): Promise<boolean> {
  const key = path.toUpperCase().toLowerCase()
  const known = await owners.get(key)
  if (known !== undefined && known !== owner) return false
  try {
    create()
  } catch (error) {
    if (codeOf(error) === 'EEXIST' || codeOf(error) === 'EISDIR') return false
    throw error
  }
  if (known === undefined) owners.put(key, owner)
  return true
}
