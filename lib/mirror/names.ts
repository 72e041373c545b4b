// The name that a URL would like in a mirror: readable, and safe on Linux, macOS and Windows.
import { crypto } from '../lazy.js'
import { authorityOf, targetOf, withoutQuery } from '../url/parts.js'

const MAX_NAME_BYTES = 120
const MAX_FOLDERS_BYTES = 400

/** From disk, a browser goes by the ending. */
const ENDINGS: Record<string, string[] | undefined> = {
  'text/html': ['.html', '.htm'],
  'application/xhtml+xml': ['.xhtml', '.html'],
  'text/css': ['.css'],
  'image/svg+xml': ['.svg'],
}

export interface WishedName {
  folders: string[]
  stem: string
  ending: string
}

export function shortHash(text: string): string {
  return crypto().hash('sha256', text).slice(0, 10)
}

export function wishedName(url: string, contentType: string | undefined): WishedName {
  const [path, query] = [targetOf(withoutQuery(url)), url.slice(withoutQuery(url).length + 1)]
  const segments = path.slice(1).split('/').map(decoded)
  const last = segments.pop() || 'index'
  const written = /(?<=.)\.[a-z\d]{1,8}$/i.exec(last)?.[0] ?? ''
  const endings = ENDINGS[contentType ?? '']
  const keepsEnding = !endings || endings.includes(written.toLowerCase())
  const stem = keepsEnding ? last.slice(0, last.length - written.length) : last
  // A leading dot would let a host take the name of our own working folder.
  const site = safe(
    authorityOf(url)
      .replace(/:(\d+)$/, '+$1')
      .replace(/^\./, '%2E'),
  )
  const folders = segments.map(safe)
  return {
    folders:
      Buffer.byteLength(folders.join('/')) > MAX_FOLDERS_BYTES ? [site, `~${shortHash(path)}`] : [site, ...folders],
    stem: safe(query ? `${stem}@${decoded(query)}` : stem),
    ending: keepsEnding ? written : (endings[0] as string),
  }
}

/** Escapes that are not UTF-8, such as GBK's, stay as they are. */
function decoded(text: string): string {
  if (!text.includes('%')) return text
  try {
    return decodeURIComponent(text).normalize()
  } catch {
    return text
  }
}

function safe(name: string): string {
  const escaped = (name || '%')
    .replace(/[\p{C}<>:"/\\|?*]|[. ]$/gu, (char) =>
      Buffer.from(char).toString('hex').toUpperCase().replace(/../g, '%$&'),
    )
    .replace(/^(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(?= *(\.|$))/i, '$1%')
  if (Buffer.byteLength(escaped) <= MAX_NAME_BYTES) return escaped
  const start = Buffer.from(escaped).toString('utf8', 0, MAX_NAME_BYTES - 12)
  return `${start.replace(/\ufffd$/, '')}~${shortHash(name)}`
}
