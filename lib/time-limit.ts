import { type Context, createContext, Script } from 'node:vm'
import { codeOf } from './errors.js'

const call = new Script('work()')
let context: Context | undefined

/** Runs `work`, and returns false if it had to be stopped. Nothing else can interrupt a regular expression. */
export function finishesWithin(ms: number, work: () => void): boolean {
  context ??= createContext()
  context.work = work
  try {
    call.runInContext(context, { timeout: ms })
    return true
  } catch (error) {
    if (codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return false
    throw error
  } finally {
    context.work = undefined
  }
}
