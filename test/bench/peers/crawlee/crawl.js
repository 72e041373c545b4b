import { CheerioCrawler, LogLevel, log } from '@crawlee/cheerio'

const [url, task] = process.argv.slice(2)

/** Each gives the function that reads a page's fields. */
const TASKS = {
  links: () => () => ({}),
  select: () => ($) => ({
    heading: $('h1').first().text().trim(),
    lead: $('p').first().text().trim(),
    sections: $('h2')
      .toArray()
      .map((h2) => $(h2).text().trim()),
  }),
  async markdown() {
    const { default: Turndown } = await import('turndown')
    const turndown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced' })
    // Like crawlpipe, it converts only the main content.
    return ($) => {
      const main = $('main, [role=main]').first()
      const content = main.length > 0 ? main : $('body')
      content.find('nav, script, style').remove()
      return { markdown: turndown.turndown(content.html() ?? '') }
    }
  },
}
const fieldsOf = await TASKS[task]()

log.setLevel(LogLevel.ERROR)

const crawler = new CheerioCrawler({
  minConcurrency: 32,
  maxConcurrency: 32,
  ignoreSslErrors: false,
  async requestHandler({ request, $, enqueueLinks, pushData }) {
    // First, because reading the fields may take the navigation out of the tree.
    await enqueueLinks({ strategy: 'same-origin' })
    await pushData({ url: request.url, title: $('title').text(), ...fieldsOf($) })
  },
})
await crawler.run([url])
