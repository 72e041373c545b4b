import type { Socket } from 'node:net'
import type { Transfer } from './exchange.js'

/** A connection in the making. Cancelling it destroys its sockets and rejects whatever it is waiting for. */
export class Dial implements Transfer {
  stage = 'connecting'
  cancelled = false
  readonly #sockets: Socket[] = []
  #interrupt: ((error: Error) => void) | undefined

  cancel(): void {
    this.cancelled = true
    for (const socket of this.#sockets) socket.destroy()
    this.#interrupt?.(new Error('cancelled'))
  }

  /** Waits for one step, which is not begun if the dial has been cancelled. */
  step<T>(stage: string, begin: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.cancelled) throw new Error('cancelled')
      this.stage = stage
      this.#interrupt = reject
      begin().then(resolve, reject)
    })
  }

  own<T extends Socket>(socket: T): T {
    this.#sockets.push(socket)
    // An error between one step and the next must not end the process; the next step finds the socket destroyed.
    return socket.on('error', () => {})
  }
}
