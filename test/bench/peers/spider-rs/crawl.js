import { writeFileSync } from 'node:fs'
import { Website } from '@spider-rs/spider-rs'

const website = new Website(process.argv[2])
await website.crawl()
writeFileSync('pages.txt', website.getLinks().join('\n'))
