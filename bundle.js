// Joins the compiled modules into a few files, since loading them one by one is a quarter of a short crawl's time.
// Worker threads and optional parts still load the separate modules beside the bundle.
import { readFileSync, rmSync } from 'node:fs'
import { relative } from 'node:path'
import { build } from 'esbuild'

const outdir = 'dist/bundle'

/** A module finds its neighbours from where it would have been. */
const keepModuleUrls = {
  name: 'keep module URLs',
  setup(bundler) {
    bundler.onLoad({ filter: /\.js$/ }, ({ path }) => {
      const url = `new URL(${JSON.stringify(relative(outdir, path))}, import.meta.url)`
      return { contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', url) }
    })
  },
}

rmSync(outdir, { recursive: true, force: true })
await build({
  entryPoints: { index: 'dist/index.js', cli: 'dist/cli/main.js' },
  outdir,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
  plugins: [keepModuleUrls],
})
