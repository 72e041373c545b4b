import { CrawlError, codeOf } from './errors.js'

/** Loads what an optional feature needs, or says what to install. */
export async function withPeers<Loaded>(
  option: string,
  packages: string,
  load: () => Promise<Loaded>,
): Promise<Loaded> {
  try {
    return await load()
  } catch (error) {
    if (codeOf(error) !== 'ERR_MODULE_NOT_FOUND') throw error
    throw new CrawlError('NOT_INSTALLED', `\`${option}\` needs more packages. Run: npm install ${packages}`, error)
  }
}
