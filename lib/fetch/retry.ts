// Which answers are worth another attempt, and which ask us to slow down.
import type { HttpResponse } from '../http/types.js'
import type { Pace } from '../schedule/pace.js'

const PASSING_STATUSES = new Set([408, 429, 500, 502, 503, 504])

export function mayPass({ head, error }: HttpResponse): boolean {
  return error ? !error.permanent : PASSING_STATUSES.has(head?.status ?? 0)
}

function showsStrain({ head, error }: HttpResponse): boolean {
  return head?.status === 429 || head?.status === 503 || error?.code === 'TIMEOUT'
}

/** Tells a host's pace what a response says of it. Returns how long the host should now be left alone, if at all. */
export function heed(pace: Pace, response: HttpResponse, startedAt: number, now: number): number | undefined {
  const isStrained = showsStrain(response)
  if (isStrained) pace.struggled(startedAt, now)
  else if (response.head) pace.succeeded()
  return retryAfter(response) ?? (isStrained ? pace.interval : undefined)
}

/** The wait that a refusal asks for, in milliseconds. */
export function retryAfter({ head }: HttpResponse): number | undefined {
  if (!head || head.status < 400) return undefined
  const [value] = [head.headers['retry-after'] ?? []].flat()
  if (value === undefined) return undefined
  if (/^\s*\d+(\.\d+)?\s*$/.test(value)) return Number(value) * 1000
  // Measured by the server's clock, which may not be ours.
  const wait = parseHttpDate(value) - (parseHttpDate(String(head.headers.date)) || Date.now())
  return wait >= 0 ? wait : undefined
}

/** The asctime form names no zone, and means GMT. */
function parseHttpDate(text: string): number {
  return Date.parse(/ \d{4}$/.test(text) ? `${text} GMT` : text)
}
