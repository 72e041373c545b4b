// Google's robots.txt specification tests (google/robotstxt-spec-test, Apache-2.0).
import { readdirSync, readFileSync } from 'node:fs'
import t from 'tap'
import { agentToken, parseRobots } from '../../dist/robots/rules.js'

const FOLDER = new URL('../../../shared/data/robotstxt-spec-test/correctness/', import.meta.url)

const RAW_URL = 'RFC 9309, 2.2.2: a URL is percent-encoded before comparison, so it matches'
/** Where we answer otherwise on purpose, by `file, number of the body, agent, URL`. */
const EXCEPTIONS = new Map([
  ['non-ascii-paths 2 FooBot http://foo.bar/foo/bar/ツ', RAW_URL],
  ['non-ascii-paths 3 FooBot http://foo.bar/foo/bar/ツ', RAW_URL],
  ['non-ascii-paths 4 FooBot http://foo.bar/foo/bar/baz', 'RFC 9309, 2.2.2: %62%61%7A is decoded to baz'],
  ['index-page 1 foobot http://foo.com/allowed-slash/', 'only Google lets a rule for index.html cover its folder'],
  ['user-agent-name 1 Foo Bar http://foo.bar/x/y', 'our token is the first word of the agent, so the group is ours'],
])

const FIELD = /^[ \t]*(robotstxt|testurl|useragent|expected_outcome):\s*((?:"(?:[^"\\]|\\.)*"(?:\s+(?="))?)+|\w+)/gm
const ESCAPES = { n: '\n', r: '\r', t: '\t' }

/** Adjacent protobuf strings, read as latin1, to their bytes. */
function bytesOf(literals) {
  const joined = Array.from(literals.matchAll(/"((?:[^"\\]|\\.)*)"/g), (match) => match[1]).join('')
  const unescaped = joined.replace(/\\(?:x(\w\w)|(.))/g, (_, hex, char) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (ESCAPES[char] ?? char),
  )
  return Buffer.from(unescaped, 'latin1')
}

function* expectations(file) {
  const fields = {}
  let number = 0
  for (const [, name, value] of readFileSync(new URL(file, FOLDER), 'latin1').matchAll(FIELD)) {
    fields[name] = bytesOf(value)
    if (name === 'robotstxt') number++
    if (name !== 'expected_outcome') continue
    const [url, agent] = [String(fields.testurl), String(fields.useragent)]
    const id = `${file.replace('.textproto', '')} ${number} ${agent} ${url}`
    yield { id, body: fields.robotstxt, url, agent, allowed: value === 'ALLOWED' }
  }
}

const cases = readdirSync(FOLDER).flatMap((file) => [...expectations(file)])
t.equal(cases.length, 146, 'every expectation was read')
t.equal(cases.filter(({ id }) => EXCEPTIONS.has(id)).length, EXCEPTIONS.size, 'every exception names one')

for (const { id, body, url, agent, allowed } of cases) {
  const { pathname, search } = new URL(url, 'http://example.com')
  const reason = EXCEPTIONS.get(id)
  const actual = parseRobots(body, agentToken(agent)).allows(pathname + search)
  t.equal(actual, reason ? !allowed : allowed, reason ? `${id} differs: ${reason}` : id)
}
