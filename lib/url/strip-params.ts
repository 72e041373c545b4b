import { routeOf, withoutFragment } from './parts.js'

/** Gives a function that takes the named parameters out of a URL, and leaves its other bytes alone. `utm_*` is a prefix. */
export function paramStripper(names: readonly string[]): (url: string) => string {
  const choices = names.map((name) => name.replace(/[^\w*]/g, '\\$&').replaceAll('*', '[^=&;/?]*')).join('|')
  const inQuery = new RegExp(`^(?:${choices})(?:=|$)`, 'i')
  // Java servers put the session in the path, as ;jsessionid=...
  const inPath = new RegExp(`;(?:${choices})=[^;/]*`, 'gi')
  return (whole) => {
    const url = withoutFragment(whole)
    const at = url.indexOf('?')
    const path = (at < 0 ? url : url.slice(0, at)).replace(inPath, '')
    const kept =
      at < 0
        ? []
        : url
            .slice(at + 1)
            .split('&')
            .filter((param) => !inQuery.test(param))
    return (kept.length > 0 ? `${path}?${kept.join('&')}` : path) + routeOf(whole)
  }
}
