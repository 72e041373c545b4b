export const EXIT = { done: 0, failed: 1, usage: 2, broken: 3, SIGINT: 130, SIGTERM: 143 } as const

export class UsageError extends Error {}

/** Runs `use`, whose failure means that the flag names the wrong file. */
export function usingFile<Result>(flag: string, access: 'read' | 'written', use: () => Result): Result {
  try {
    return use()
  } catch (error) {
    throw new UsageError(`${flag} needs a file that can be ${access} (${(error as Error).message}). Check the path.`)
  }
}
