/** A set of names, written with spaces between them. */
export function words(list: string): ReadonlySet<string> {
  return new Set(list.split(' '))
}

/** ASCII white space only, as in a browser: a no-break space stays. */
export function collapse(text: string): string {
  return text.replace(/[ \t\n\f\r]{2,}|[\t\n\f\r]/g, ' ')
}
