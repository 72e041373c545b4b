// Bodies that nothing will use are not downloaded, so the fetch has to know what the streams after it will use.
import type { BodyNeeds } from '../fetch/body-plan.js'
import { pipedTo } from './watch.js'

const declared = new WeakMap<object, BodyNeeds>()

export function needing<Stream extends object>(needs: BodyNeeds, stream: Stream): Stream {
  declared.set(stream, needs)
  return stream
}

export function needsAfter(stream: object): BodyNeeds {
  return Object.assign({}, ...pipedTo(stream).flatMap((next) => [declared.get(next), needsAfter(next)]))
}
