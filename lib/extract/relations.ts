/** Tests of an element's relatives. Each remembers its answers, so that a whole page costs linear time. */

import type { Node } from './tree.js'

export type Test = (element: Node) => boolean
type Step = (element: Node) => Node | undefined

export const parentElement: Step = ({ parent }) => (parent?.parent ? parent : undefined)

export const previousElement: Step = ({ previous }) => {
  while (previous?.isText) previous = previous.previous
  return previous
}

export const nextElement: Step = ({ next }) => {
  while (next?.isText) next = next.next
  return next
}

export function oneStep(step: Step, test: Test): Test {
  return (element) => {
    const relative = step(element)
    return relative !== undefined && test(relative)
  }
}

/** A note is this for "no", and one more for "yes". Answers that depend on `:scope` lapse when it changes. */
function stampOf(element: Node, isScoped: boolean): number {
  return isScoped ? 2 * element.kind.tree.scope.id + 2 : 2
}

/** Whether any number of steps, from one up, leads to an element that passes. */
export function anySteps(step: Step, test: Test, isScoped: boolean): Test {
  const reaches: Test = (element) => {
    const notes = element.kind.tree.notes(reaches)
    const stamp = stampOf(element, isScoped)
    let stop = step(element)
    for (; stop && (notes[stop.id]! & ~1) !== stamp; stop = step(stop)) {
      if (!test(stop)) continue
      notes[stop.id] = stamp + 1
      break
    }
    const note = stop ? notes[stop.id]! : stamp
    for (let node = step(element); node !== stop; node = step(node!)) notes[node!.id] = note
    return note > stamp
  }
  return reaches
}

export function anyChild(test: Test, isDeep: boolean, isScoped: boolean): Test {
  const holds: Test = (element) => {
    const notes = element.kind.tree.notes(holds)
    const stamp = stampOf(element, isScoped)
    if ((notes[element.id]! & ~1) !== stamp) {
      let child = element.first
      while (child && (child.isText || !(test(child) || (isDeep && holds(child))))) child = child.next
      notes[element.id] = child ? stamp + 1 : stamp
    }
    return notes[element.id]! > stamp
  }
  return holds
}

/** Tests an element's place, from 0, among the siblings of its group. One in no group fails. */
export function atPlace(
  accepts: (place: number) => boolean,
  fromEnd: boolean,
  groupOf: (element: Node) => string | undefined,
): Test {
  const isPlaced: Test = (element) => {
    const notes = element.kind.tree.notes(isPlaced)
    if (notes[element.id] === 0) {
      const counts = new Map<string, number>()
      const { first, last } = element.parent!
      for (let node = fromEnd ? last : first; node; node = fromEnd ? node.previous : node.next) {
        const group = node.isText ? undefined : groupOf(node)
        notes[node.id] = -1
        if (group === undefined) continue
        const place = counts.get(group) ?? 0
        counts.set(group, place + 1)
        if (accepts(place)) notes[node.id] = 1
      }
    }
    return notes[element.id] === 1
  }
  return isPlaced
}
