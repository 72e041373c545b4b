// The only imports of files inside undici: its index takes three times as long to load as its client does.
import type { EventEmitter } from 'node:events'
import type { Socket } from 'node:net'
import type { Client } from 'undici'
import { lazy } from '../lazy.js'

export interface Socks5Client extends EventEmitter {
  handshake(): void
  connect(host: string, port: number): void
}

type Socks5Constructor = new (socket: Socket, credentials: { username: string; password: string }) => Socks5Client

export const undiciClient = lazy<typeof Client>('undici/lib/dispatcher/client.js')
export const undiciSocks5 = lazy<{ Socks5Client: Socks5Constructor }>('undici/lib/core/socks5-client.js')
