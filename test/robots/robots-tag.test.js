import t from 'tap'
import { forbidsFollowing } from '../../dist/robots/robots-tag.js'

const forbidding = [
  'nofollow',
  'NoIndex,NoFollow',
  'noindex nofollow',
  'none',
  'OurBot: noindex, nofollow',
  'ourbot: none',
  'otherbot: noindex, ourbot: nofollow',
  'max-snippet: 20, nofollow',
  'unavailable_after: Friday, 25 Jun 2010 15:00:00 GMT, nofollow',
  ['otherbot: noindex', 'nofollow'],
]
const allowing = [
  undefined,
  '',
  'noindex',
  'otherbot: noindex, nofollow',
  'max-image-preview: none',
  ['all', 'x: none'],
]

for (const header of forbidding) t.equal(forbidsFollowing(header, 'ourbot'), true, JSON.stringify(header))
for (const header of allowing) t.equal(forbidsFollowing(header, 'ourbot'), false, JSON.stringify(header))
