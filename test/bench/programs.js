import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'

/** The path of a program, or an error that says how to install it. */
export function findProgram(name, howToInstall) {
  const folders = [...process.env.PATH.split(delimiter), '/usr/sbin']
  const path = folders.map((folder) => join(folder, name)).find((candidate) => existsSync(candidate))
  if (!path) throw new Error(`${name} is not on PATH. Install it with: ${howToInstall}`)
  return path
}
