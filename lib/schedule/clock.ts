/** Milliseconds since 1970. */
export type Clock = () => number

/** Steady while the process runs, whatever happens to the system's time. */
export const steadyClock: Clock = () => performance.timeOrigin + performance.now()
