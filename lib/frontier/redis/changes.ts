import { hostOf } from '../../url/parts.js'
import type { Ended, Ending, Entry, QueuedEntry, Sighting, Totals } from '../frontier.js'
import { emptyTotals, idOf, improved, improves, reopened, seqKey, tally } from '../rules.js'
import type { Request } from './exchange.js'
import type { Command } from './keys.js'

export type Row = Ended & { queued?: true }

/** A change, waiting for the next exchange. `id` names the row that it depends on. */
export interface Change {
  id?: string
  apply(changes: Changes): void
  /** Called once Redis has it. */
  settled?(): void
}

/** Works a list of changes out against the rows as they were read, and gives the commands that would make them. */
export class Changes {
  readonly commands: Command[] = []
  /** Hosts that have been given entries. */
  readonly grown = new Set<string>()
  readonly #written = new Map<string, Row>()
  readonly #totals = emptyTotals()
  readonly #increments = new Map<string, Command>()

  constructor(
    private readonly read: Map<string, string | null>,
    /** Numbers after this are ours, one for each change. */
    private lastSeq: number,
  ) {}

  add(sighting: Sighting): void {
    const known = this.#row(idOf(sighting.entry))
    if (known?.queued) {
      if (sighting.skipped || !improves(sighting.entry, known.entry)) return
      return this.enqueue(improved(sighting.entry, known.entry))
    }
    const admitted = known ? reopened(sighting, known) : sighting
    if (admitted?.skipped) this.end(admitted.entry, { skipped: admitted.skipped })
    else if (admitted) this.enqueue(admitted.entry)
  }

  enqueue(entry: Entry): void {
    const queued = { ...entry, seq: ++this.lastSeq }
    const host = hostOf(entry.url)
    if (!this.#takeOut(entry)) this.#increment('ZINCRBY', 'sizes', host, 1)
    this.#written.set(idOf(entry), { entry: queued, queued: true })
    this.commands.push(['ZADD', `queue:${host}`, entry.rank, seqKey(queued.seq) + idOf(entry)])
    this.#totals.queued++
    this.#increment('HINCRBY', 'totals', 'added', 1)
    this.grown.add(host)
  }

  end(entry: Entry, ending: Ending): void {
    this.#takeOut(entry)
    const seq = ending.skipped ? ++this.lastSeq : (entry as QueuedEntry).seq
    const row = { entry: { ...entry, seq }, outcome: ending.outcome, skipped: ending.skipped }
    this.#written.set(idOf(entry), row)
    this.#count(row, 1)
  }

  /** Queues a page again, unless it has been visited since it was explored under `seq`. */
  undo(id: string, seq: number, entry?: Entry): void {
    const row = this.#row(id)
    if (row && !row.queued && row.entry.seq === seq) this.enqueue(entry ?? row.entry)
  }

  request(): Pick<Request, 'expected' | 'commands'> {
    for (const [name, by] of flatten(this.#totals)) this.#increment('HINCRBY', 'totals', name, by)
    const rows = [...this.#written].map(([id, row]): Command => ['HSET', 'urls', id, JSON.stringify(row)])
    const increments = [...this.#increments.values()].map(
      ([verb, key, field, by]) => (verb === 'ZINCRBY' ? [verb, key, by, field] : [verb, key, field, by]) as Command,
    )
    return {
      expected: [...this.#written.keys()].map((id) => [id, this.read.get(id) ?? '']),
      commands: [...this.commands, ...rows, ...increments],
    }
  }

  #row(id: string): Row | undefined {
    const read = this.read.get(id)
    return this.#written.get(id) ?? (read ? JSON.parse(read) : undefined)
  }

  /** Undoes the counts and the queueing of whatever row the entry has. Returns whether it has one. */
  #takeOut(entry: Entry): boolean {
    const row = this.#row(idOf(entry))
    if (row?.queued) {
      this.commands.push(['ZREM', `queue:${hostOf(row.entry.url)}`, seqKey(row.entry.seq) + idOf(entry)])
      this.#totals.queued--
    } else if (row && !entry.quiet) this.#count(row, -1)
    return row !== undefined
  }

  #count(row: Row, by: 1 | -1): void {
    tally(this.#totals, row, by)
    if (row.outcome) this.#increment('HINCRBY', 'pages', hostOf(row.entry.url), by)
  }

  #increment(verb: string, key: string, field: string, by: number): void {
    if (by === 0) return
    const sum = Number(this.#increments.get(`${key} ${field}`)?.[3] ?? 0) + by
    this.#increments.set(`${key} ${field}`, [verb, key, field, sum])
  }
}

function flatten({ errors, skipped, ...counts }: Totals): [string, number][] {
  const under = (group: string, named: Record<string, number>): [string, number][] =>
    Object.entries(named).map(([name, count]) => [`${group} ${name}`, count])
  return [...Object.entries(counts), ...under('errors', errors), ...under('skipped', skipped)]
}

/** From the fields and values of the `totals` hash. `added` rises with every entry that is queued. */
export function readTotals(hash: string[]): { totals: Totals; added: number } {
  const totals = emptyTotals()
  let added = 0
  for (let at = 0; at < hash.length; at += 2) {
    const [[field = '', name], count] = [(hash[at] as string).split(' '), Number(hash[at + 1])]
    if (field === 'added') added = count
    else if (name === undefined && field in totals) Object.assign(totals, { [field]: count })
    else if (name !== undefined && count !== 0) totals[field as 'errors' | 'skipped'][name] = count
  }
  return { totals, added }
}
