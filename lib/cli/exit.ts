export const EXIT = { done: 0, failed: 1, usage: 2, broken: 3, SIGINT: 130, SIGTERM: 143 } as const

export class UsageError extends Error {}
