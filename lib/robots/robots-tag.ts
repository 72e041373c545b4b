/** Directives that take a value after a colon, and so look like an agent's name. */
const VALUED_DIRECTIVE = /^(?:max-[a-z-]+|unavailable[_-]after)$/
const AGENT_PREFIX = /^\s*([a-z][\w.-]*|\*)\s*:/
const NOFOLLOW = /(?:^|[\s;])(?:nofollow|none)(?:$|[\s;])/

/**
 * Whether X-Robots-Tag headers say `nofollow` or `none`, to every crawler or to `token`.
 * An `agent:` prefix holds to the end of its header, so pass repeated headers as an array, not joined.
 */
export function forbidsFollowing(xRobotsTag: string | string[] | undefined, token: string): boolean {
  if (xRobotsTag === undefined) return false
  return [xRobotsTag].flat().some((header) => headerForbids(header.toLowerCase(), token))
}

function headerForbids(header: string, token: string): boolean {
  let isForUs = true
  for (let directive of header.split(',')) {
    const [prefix, name = ''] = AGENT_PREFIX.exec(directive) ?? []
    if (prefix && !VALUED_DIRECTIVE.test(name)) {
      isForUs = name === token || name === '*' || name === 'robots'
      directive = directive.slice(prefix.length)
    }
    // The `none` of `max-image-preview: none` is a value, not a directive.
    if (isForUs && NOFOLLOW.test(directive.replace(/:\s*none/g, ''))) return true
  }
  return false
}
