import type { Redis } from 'ioredis'
import type { Command } from './keys.js'

/** One worker's changes, and its questions. */
export interface Request {
  worker: string
  /** When a reply is lost, ioredis sends the request again. By its number, it is carried out once. */
  number: string
  /** The rows that the commands were decided on. If any has changed since, nothing is done. */
  expected: [id: string, row: string][]
  commands: Command[]
  /** Hosts that need a turn: they have new entries or, with the id of one, that turn has ended. */
  turns: { host: string; id: string; ended?: string; rate?: number }[]
  heads: { host: string; count: number }[]
  credit?: { limit: number; open: number; wanted: number }
}

export type Questions = Pick<Request, 'heads' | 'credit'>

export interface UnsentTurn {
  id: string
  host: string
  rank: string
  /** Pages a second, in its last turn. */
  rate: number
  wakeAt: string | false
}

export interface Reply {
  unsent: UnsentTurn[]
  heads: {
    turn: string | false
    queued: number
    pages: string | false
    sleep: string | false
    penalty: string | false
    rows: string[]
  }[]
  totals: string[]
  idleAt: string[]
  credit: number
}

// It only checks, writes and reads. What to write is decided in TypeScript, by the rules that both back ends share.
const SCRIPT = `
local request = cjson.decode(ARGV[1])
local function call(verb, key, ...) return redis.call(verb, KEYS[1] .. ':' .. key, ...) end

if call('HEXISTS', 'totals', 'format') == 0 then
  return redis.error_reply('ERR the crawl has vanished from it; was it restarted without persistence?')
end

local receipt = 'receipt:' .. request.worker
if call('GET', receipt) ~= request.number then
  for _, row in ipairs(request.expected) do
    if (call('HGET', 'urls', row[1]) or '') ~= row[2] then return false end
  end
  if #request.expected > 0 then call('SET', receipt, request.number, 'EX', 600) end
  for _, command in ipairs(request.commands) do call(unpack(command)) end
end

local reply = { unsent = {}, heads = {}, credit = 0 }
for _, turn in ipairs(request.turns) do
  if (call('HGET', 'turns', turn.host) or nil) == turn.ended then
    local rank = call('ZRANGE', 'queue:' .. turn.host, 0, 0, 'WITHSCORES')[2]
    if rank then
      local unsent = { id = turn.id, host = turn.host, rank = rank,
        rate = turn.rate or 0, wakeAt = call('HGET', 'sleeps', turn.host) }
      call('HSET', 'turns', turn.host, turn.id)
      call('HSET', 'unsent', turn.id, cjson.encode(unsent))
      table.insert(reply.unsent, unsent)
    else
      call('HDEL', 'turns', turn.host)
    end
  end
end

for _, head in ipairs(request.heads) do
  local ids = call('ZRANGE', 'queue:' .. head.host, 0, head.count - 1)
  for at, member in ipairs(ids) do ids[at] = string.sub(member, 11) end
  table.insert(reply.heads, { rows = #ids > 0 and call('HMGET', 'urls', unpack(ids)) or {},
    turn = call('HGET', 'turns', head.host), queued = call('ZCARD', 'queue:' .. head.host),
    pages = call('HGET', 'pages', head.host), sleep = call('HGET', 'sleeps', head.host),
    penalty = call('HGET', 'penalties', head.host) })
end

if request.credit then
  call('HDEL', 'credit', request.worker)
  local left = request.credit.limit - request.credit.open - (call('HGET', 'totals', 'fetched') or 0)
  for _, held in ipairs(call('HVALS', 'credit')) do left = left - held end
  reply.credit = math.max(0, math.min(left, request.credit.wanted))
  call('HSET', 'credit', request.worker, request.credit.open + reply.credit)
end

reply.totals = call('HGETALL', 'totals')
reply.idleAt = call('HVALS', 'workers')
return cjson.encode(reply)
`

/** Gives the function that makes one atomic exchange. It resolves to undefined if another worker got there first. */
export function exchanger(redis: Redis, prefix: string): (request: Request) => Promise<Reply | undefined> {
  redis.defineCommand('exchange', { numberOfKeys: 1, lua: SCRIPT })
  const scripted = redis as Redis & { exchange(prefix: string, request: string): Promise<string | null> }
  return async (request) => {
    // As text, since Lua would round a long number.
    const commands = request.commands.map((command) => command.map(String))
    const reply = await scripted.exchange(prefix, JSON.stringify({ ...request, commands }))
    return reply === null ? undefined : JSON.parse(reply, emptyTablesAsLists)
  }
}

/** Lua cannot tell an empty list from an empty object, and the reply has none of the latter. */
function emptyTablesAsLists(_key: string, value: unknown): unknown {
  return typeof value === 'object' && value !== null && Object.keys(value).length === 0 ? [] : value
}
