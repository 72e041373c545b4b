import { accessSync, constants, mkdtempSync, statSync } from 'node:fs'
import { delimiter, join, resolve } from 'node:path'
import type { Browser } from 'playwright-core'
import { CrawlError, messageOf } from '../errors.js'
import { withPeers } from '../peers.js'

/** The headless shells come first: they take half the processor time of a whole browser. */
const NAMES = [
  'chromium-headless-shell',
  'chrome-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  'chrome',
]
const ADVICE = 'Install Chromium (on Debian: apt install chromium-headless-shell), or give its path as `chromium`.'

/** Whatever escapes interception goes to a proxy whose name, like every other, does not resolve. */
const NO_NETWORK = [
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--proxy-server=http://nowhere.invalid',
  '--proxy-bypass-list=<-loopback>',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
]

/** Left to itself, V8 keeps several megabytes of each page that a tab has left. */
const THRIFT = ['--disable-gpu', '--js-flags=--optimize-for-size']

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

export function findChromium(given: string | undefined): string {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean)
  const onPath = (name: string): string[] =>
    folders.map((folder) => join(folder, process.platform === 'win32' ? `${name}.exe` : name))
  const found = (given === undefined ? NAMES.flatMap(onPath) : [given, ...onPath(given)]).find(isProgram)
  if (found) return found
  const problem = given === undefined ? 'none is on PATH' : `${given} is not a program`
  throw new CrawlError('NOT_INSTALLED', `\`render\` needs a browser, and ${problem}. ${ADVICE}`)
}

export function loadPlaywright(): Promise<typeof import('playwright-core')> {
  return withPeers('render', 'playwright-core', () => import('playwright-core'))
}

/**
 * The browser is driven over a pipe, and exits when that closes, so it cannot outlive even a killed crawl.
 * Its files go in `folder`. Only a persistent context can be told where, so one is made, and left unused.
 */
export async function launchBrowser(given: string | undefined, folder: string): Promise<Browser> {
  const executablePath = findChromium(given)
  const { chromium } = await loadPlaywright()
  try {
    const context = await chromium.launchPersistentContext(mkdtempSync(resolve(folder, 'profile-')), {
      executablePath,
      artifactsDir: folder,
      env: { ...process.env, BREAKPAD_DUMP_LOCATION: folder },
      args: [...NO_NETWORK, ...THRIFT],
      chromiumSandbox: process.getuid?.() !== 0,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    })
    await context.pages()[0]?.close()
    return context.browser() as Browser
  } catch (error) {
    const cause = /sandbox/i.test(messageOf(error).replace(/<launching>.*/g, ''))
      ? 'its sandbox is not usable here'
      : reasonOf(error)
    throw new CrawlError('NOT_INSTALLED', `${executablePath} did not start (${cause}). ${ADVICE}`, error)
  }
}

/** Playwright's messages begin with the call's name and end with a log. */
export function reasonOf(error: unknown): string {
  return messageOf(error)
    .replace(/^\w+\.\w+: |\n.*/gs, '')
    .slice(0, 200)
}
