import { existsSync } from 'node:fs'

const SITES = {
  jdk: { root: '/usr/share/doc/openjdk-17-jre-headless/api', debianPackage: 'openjdk-17-doc' },
  python: { root: '/usr/share/doc/python3.11/html', debianPackage: 'python3.11-doc' },
  postgres: { root: '/usr/share/doc/postgresql-doc-15/html', debianPackage: 'postgresql-doc-15' },
  linux: { root: '/usr/share/doc/linux-doc-6.1/html', debianPackage: 'linux-doc-6.1' },
  sqlite: { root: '/usr/share/doc/sqlite3', debianPackage: 'sqlite3-doc' },
}

export const SITE_NAMES = Object.keys(SITES)

/** The folder of an installed manual. */
export function siteRoot(name) {
  const { root, debianPackage } = SITES[name]
  if (!existsSync(`${root}/index.html`)) {
    throw new Error(`The ${name} manual is not in ${root}. Install it with: apt-get install ${debianPackage}`)
  }
  return root
}
