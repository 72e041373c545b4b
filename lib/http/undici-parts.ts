// The only imports of files inside undici: its index takes three times as long to load as its client does.
import type { EventEmitter } from 'node:events'
import type { Socket } from 'node:net'
import { setFlagsFromString } from 'node:v8'
import type { Client, util } from 'undici'
import { lazy } from '../lazy.js'

export interface Socks5Client extends EventEmitter {
  handshake(): void
  connect(host: string, port: number): void
}

type Socks5Constructor = new (socket: Socket, credentials: { username: string; password: string }) => Socks5Client

export const undiciClient = lazy<typeof Client>('undici/lib/dispatcher/client.js')
export const undiciUtil = lazy<typeof util>('undici/lib/core/util.js')
export const undiciSocks5 = lazy<{ Socks5Client: Socks5Constructor }>('undici/lib/core/socks5-client.js')

const TIERING_FLAGS = ['wasm-lazy-compilation', 'wasm-dynamic-tiering', 'wasm-tier-up']
let hasParser = false

/**
 * undici compiles its WebAssembly parser as it takes its first socket. Optimising that would cost more time and memory
 * than any crawl wins back. The flags are put back at once: they are the whole program's, and while they differ Node
 * cannot use its cache of its own compiled code.
 */
export function withQuickParser(takeSocket: () => void): void {
  if (hasParser) return takeSocket()
  hasParser = true
  setFlagsFromString(TIERING_FLAGS.map((flag) => `--no-${flag}`).join(' '))
  try {
    takeSocket()
  } finally {
    setFlagsFromString(TIERING_FLAGS.map((flag) => `--${flag}`).join(' '))
  }
}
