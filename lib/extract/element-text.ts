import { collapse } from '../html/words.js'
import { Trait } from './traits.js'
import type { Node } from './tree.js'

const { Block, KeepsSpace, Unseen } = Trait

/** An element's trimmed text, on one line except where it is preformatted. */
export function elementText(element: Node): string {
  for (let node: Node | undefined = element; node; node = node.parent) {
    if (node.has(KeepsSpace)) return preformattedText(element).trim()
  }
  let done = ''
  let loose = ''
  const read = (parent: Node): void => {
    for (let node = parent.first; node; node = node.next) {
      if (node.isText) loose += node.kind.tree.textOf(node)
      else if (node.has(Unseen)) continue
      else if (node.has(KeepsSpace)) {
        done += collapse(`${loose} `) + preformattedText(node)
        loose = ' '
      } else {
        if (node.has(Block)) loose += ' '
        read(node)
        if (node.has(Block)) loose += ' '
      }
    }
  }
  read(element)
  return (done + collapse(loose)).trim()
}

/** Text with its white space as written, and a new line for each `br` and block. */
export function preformattedText(element: Node, skips?: (element: Node) => boolean): string {
  let text = ''
  let atLineStart = true
  const add = (more: string): void => {
    text += more
    if (more !== '') atLineStart = more.endsWith('\n')
  }
  const read = (parent: Node): void => {
    for (let node = parent.first; node; node = node.next) {
      if (node.isText) add(node.kind.tree.textOf(node))
      else if (node.name === 'br') add('\n')
      else if (!node.has(Unseen) && !skips?.(node)) {
        if (node.has(Block) && !atLineStart) add('\n')
        read(node)
        if (node.has(Block) && !atLineStart) add('\n')
      }
    }
  }
  read(element)
  return text.replace(/\r\n?/g, '\n')
}
