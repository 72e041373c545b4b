import { type Command, Option as Flag } from 'commander'
import { OPTION_GROUPS, type Option } from '../index.js'

const OPTION_NAMES = new Set(Object.values(OPTION_GROUPS).flatMap((options) => Object.keys(options)))

function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`
}

/** The library names options as code does, in backticks. */
export function withFlagNames(message: string): string {
  return message.replace(/`(\w+)`/g, (written, name: string) => (OPTION_NAMES.has(name) ? flagOf(name) : written))
}

/** Gives the command a flag for each option. Values stay as typed: the library checks them. */
export function addOptionFlags(command: Command): void {
  for (const [heading, options] of Object.entries(OPTION_GROUPS)) {
    for (const [name, option] of Object.entries(options))
      command.addOption(flagFor(name, option).helpGroup(`${heading}:`))
  }
}

function flagFor(name: string, option: Option): Flag {
  const spelling = [option.short && `-${option.short},`, flagOf(name), option.value && `<${option.value}>`]
  const showsDefault =
    typeof option.default === 'number' || (typeof option.default === 'string' && option.default !== 'none')
  const help = showsDefault ? `${option.help} (default: ${option.default as string})` : option.help
  const flag = new Flag(spelling.filter(Boolean).join(' '), help)
  return option.kind.repeatable ? flag.argParser((value, earlier?: string[]) => [...(earlier ?? []), value]) : flag
}
