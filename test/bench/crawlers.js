import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { findProgram } from './programs.js'

const COLLECT = fileURLToPath(new URL('../../bin/collect.js', import.meta.url))
const PEERS = fileURLToPath(new URL('peers', import.meta.url))
/** wget's exit code when a link was broken, as a few in the manuals are. */
const WGET_SERVER_ERROR = 8

/** For each task, the crawlers that run by default, the others that can do it, and crawlpipe's flags. */
export const TASKS = {
  links: { usual: ['crawlpipe', 'wget2', 'spider-rs'], others: ['wget', 'scrapy', 'crawlee'], flags: [] },
  select: {
    usual: ['crawlpipe', 'scrapy', 'crawlee'],
    others: [],
    flags: ['--select', 'heading=h1', '--select', 'lead=p', '--select', 'sections[]=h2'],
  },
  markdown: { usual: ['crawlpipe', 'crawlee'], others: [], flags: ['--with', 'markdown'] },
  // wget saves what it fetches in any case, so its command is the same as for links.
  mirror: { usual: ['crawlpipe', 'wget2'], others: ['wget'], flags: ['--mirror', 'copy'] },
}

/**
 * For each crawler, a function of `{ url, ca, task }` that installs it if need be, and says how to run it.
 * It runs in an empty folder, for its output, and with TRUST_VARIABLES in its environment.
 */
export const CRAWLERS = {
  crawlpipe: ({ url, task = 'links' }) => ({
    command: [process.execPath, COLLECT, '--per-host', '32', ...TASKS[task].flags, '-o', 'pages.ndjson', url],
  }),
  wget2: ({ url, ca }) =>
    wget('wget2', url, ['--max-threads=8', ...(ca ? [`--ca-certificate=${ca}`, '--no-ocsp'] : [])]),
  wget: ({ url, ca }) => wget('wget', url, ca ? [`--ca-certificate=${ca}`, '--compression=gzip'] : []),
  'spider-rs': ({ url }) => nodePeer('spider-rs', [url]),
  crawlee: ({ url, task = 'links' }) => nodePeer('crawlee', [url, task]),
  scrapy: ({ url, task = 'links' }) => {
    const scrapy = findProgram('scrapy', 'pipx install scrapy==2.14')
    const spider = join(PEERS, 'scrapy/site_spider.py')
    return { command: [scrapy, 'runspider', spider, '-a', `url=${url}`, '-a', `task=${task}`, '-o', 'pages.jsonl'] }
  },
}

/** How Node and OpenSSL are told of a certificate authority. */
export const TRUST_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE']

function wget(name, url, options) {
  const program = findProgram(name, `apt-get install ${name}`)
  const command = [program, '-q', '--no-config', '-r', '-l', 'inf', '--follow-tags=a', ...options, url]
  return { command, toleratedCode: WGET_SERVER_ERROR }
}

/** Each has a package of its own, so that only those asked for are installed. */
function nodePeer(name, peerArgs) {
  const cwd = join(PEERS, name)
  const { dependencies } = JSON.parse(readFileSync(join(cwd, 'package.json'), 'utf8'))
  const needed = ['.package-lock.json', ...Object.keys(dependencies)]
  if (!needed.every((path) => existsSync(join(cwd, 'node_modules', path)))) {
    console.error(`Installing ${name} in ${cwd}`)
    const args = ['install', '--no-package-lock', '--ignore-scripts', '--no-audit', '--no-fund']
    execFileSync('npm', args, { cwd, stdio: ['ignore', 'ignore', 'inherit'] })
  }
  return { command: [process.execPath, join(cwd, 'crawl.js'), ...peerArgs] }
}
