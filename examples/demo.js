// Runs `collect` on the demo site, with any flags that you add: npm run demo -- --format urls
import { spawn } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { startDemoSite } from './demo-site.js'

const collect = fileURLToPath(new URL('../bin/collect.js', import.meta.url))
const args = [...process.argv.slice(2), await startDemoSite()]
console.error(`$ collect ${args.join(' ')}`)
spawn(process.execPath, [collect, ...args], { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1))
