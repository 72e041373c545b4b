import { hash, mix } from './hash.js'

/** What changes at each request, or only counts the pages: a clock, a counter of visits, a timer, "page 7". */
const CLOCK = /(?:\d{1,4}[-/]\d\d?[-/]\d{1,4}[T ,]{1,2})?\d\d?:\d\d:\d\d(?:\.\d{1,9})?/g
const COUNTER =
  /(?:\b(?:page|visitors?|visits|views|hits|(?:generated|rendered|served) (?:in|at))(?: id| number)?|访问量|浏览量)[\s:：#]{0,3}\d[\d.,]*|第\s?\d{1,9}\s?[页頁]/gi
const DIGIT = /\d/
const WORD = /[\u3040-\u9fff]|[^\s\u3040-\u9fff]+/g
/** A line this long is prose, in which a changed word does not make a new page. */
const PROSE_LENGTH = 400
const PROSE_WORDS = 100
const MAX_CLOCKS = 2

export function withoutCounters(runs: string[]): string[] {
  // More than a couple of times of day are the page's content, as in a log.
  const isLog = runs.filter((run) => run.includes(':') && run.search(CLOCK) >= 0).length > MAX_CLOCKS
  return runs.map((run) => (DIGIT.test(run) ? (isLog ? run : run.replace(CLOCK, '')).replace(COUNTER, '') : run))
}

/** One hash for each thing that the runs say. */
export function textMarks(runs: string[]): number[] {
  const marks: number[] = []
  for (const run of runs) {
    if (run.length >= PROSE_LENGTH) for (const line of run.split('\n')) markLine(line, marks)
    else if (run !== '') marks.push(hash(run.trimEnd()))
  }
  return marks
}

/** Prose is known by its numbers and the least hash of its pairs of words, which a small edit seldom changes. */
function markLine(line: string, marks: number[]): void {
  const words = line.length < PROSE_LENGTH ? [] : (line.match(WORD) ?? [])
  if (words.length < PROSE_WORDS) return void marks.push(hash(line.trim()))
  let least = Infinity
  let numbers = 0
  let previous = 0
  for (const word of words) {
    least = Math.min(least, hash(word, previous))
    previous = hash(word)
    if (DIGIT.test(word)) numbers = mix(numbers + previous)
  }
  marks.push(least ^ numbers)
}
