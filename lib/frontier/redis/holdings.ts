import { hostOf } from '../../url/parts.js'
import type { Entry } from '../frontier.js'
import type { Questions, Reply, UnsentTurn } from './exchange.js'
import type { Jobs } from './jobs.js'
import { doing, type EndedTurn } from './link.js'
import type { Rounds } from './rounds.js'
import { Turn, type TurnRules } from './turn.js'

const LOOK_AGAIN_MS = 50
const WANTED_CREDIT = 64

/** What one round asks and tells about the turns, and what to do with its reply. */
export interface Errand {
  ended: EndedTurn[]
  questions: Questions
  settle(reply: Reply): Promise<unknown>
}

/** The hosts' turns that this worker holds, from when it takes their jobs until it has finished them. */
export class Holdings {
  /** By host: those that the scheduler has. */
  readonly claimed = new Map<string, Turn>()
  readonly #held = new Set<Turn>()
  readonly #released: Turn[] = []
  #appetite = 0
  #lookedInVainAt = -Infinity

  constructor(
    private readonly jobs: Jobs,
    private readonly rounds: Rounds,
    private readonly rules: TurnRules,
  ) {}

  get wantsRows(): boolean {
    return [...this.#held].some((turn) => turn.wanted > 0)
  }

  claim(appetite: number): Turn | undefined {
    const offered = [...this.#held].find((turn) => turn.isLoaded && !this.claimed.has(turn.host))
    if (offered) this.claimed.set(offered.host, offered)
    else if (this.#mayLook) this.rounds.soon()
    this.#appetite = offered ? 0 : appetite
    return offered
  }

  release(turn: Turn): void {
    if (this.claimed.get(turn.host) === turn) this.claimed.delete(turn.host)
    this.#held.delete(turn)
    this.#released.push(turn)
    this.rounds.soon()
  }

  releaseAll(): void {
    for (const turn of this.#held) this.release(turn)
  }

  /** Tells a claimed host that an entry is on its way, and gives the function that tells it of the arrival. */
  expect({ url }: Entry): (() => void) | undefined {
    return this.claimed.get(hostOf(url))?.expect()
  }

  /** Takes as many turns as the last claim went without. */
  async take(): Promise<void> {
    if (this.#appetite === 0 || !this.#mayLook) return
    const leases = await this.jobs.take(this.#appetite)
    for (const lease of leases) this.#held.add(new Turn(lease, this.rules))
    if (leases.length > 0) this.#appetite = 0
    else this.#lookedInVainAt = performance.now()
  }

  async renew(): Promise<void> {
    await Promise.all([...this.#held].map((turn) => turn.renew()))
  }

  /** Makes jobs of turns that Redis has decided on, for any worker to take. */
  async offer(turns: UnsentTurn[]): Promise<void> {
    if (turns.length === 0) return
    await this.jobs.send(turns)
    this.#lookedInVainAt = -Infinity
    for (const { id } of turns) this.rounds.sendWithNext(doing(['HDEL', 'unsent', id]))
  }

  errand(maxPages: number): Errand {
    const released = this.#released.splice(0)
    const loading = [...this.#held].filter((turn) => turn.wanted > 0)
    const [credit, creditBefore] = [this.#creditRequest(maxPages), this.rules.credit]
    return {
      ended: released.filter((turn) => !turn.isVoid).map(({ host, lease, rate }) => ({ host, ended: lease.id, rate })),
      questions: { heads: loading.map(({ host, wanted }) => ({ host, count: wanted })), credit },
      settle: (reply) => {
        for (const [at, head] of reply.heads.entries()) loading[at]?.load(head)
        // Less what has been taken meanwhile.
        if (credit) this.rules.credit = reply.credit - (creditBefore - this.rules.credit)
        return Promise.all([this.offer(reply.unsent), ...released.map(({ lease }) => lease.finish())])
      },
    }
  }

  get #mayLook(): boolean {
    return performance.now() - this.#lookedInVainAt > LOOK_AGAIN_MS
  }

  #creditRequest(limit: number): Questions['credit'] {
    if (limit === Infinity) return undefined
    const open = [...this.#held].reduce((sum, turn) => sum + turn.open, 0)
    return { limit, open, wanted: this.#held.size > 0 ? WANTED_CREDIT : 0 }
  }
}
