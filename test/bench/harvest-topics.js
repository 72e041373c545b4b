/**
 * A topic's relevant pages are those of one section of the manual. `inPaths` says whether the topic's words name that
 * section in its URLs. The scoring is tuned on the `tuning` half, and never on the `held out` half.
 */
export const TOPICS = [
  ['tuning', true, 'jdk', 'sound', /^\/java\.desktop\/javax\/sound\//],
  ['tuning', true, 'python', 'asyncio', /^\/library\/asyncio/],
  ['tuning', true, 'postgres', 'text search', /^\/textsearch/],
  ['tuning', false, 'jdk', 'threads parallel synchronization', /^\/java\.base\/java\/util\/concurrent\//],
  ['tuning', false, 'python', 'native extension objects reference counts', /^\/c-api\//],
  ['tuning', false, 'postgres', 'server programming interface', /^\/spi[-.]/],
  ['held out', true, 'jdk', 'printing', /^\/java\.desktop\/javax\/print\//],
  ['held out', true, 'python', 'email', /^\/library\/email/],
  ['held out', true, 'postgres', 'libpq', /^\/libpq/],
  ['held out', false, 'jdk', 'relational database access', /^\/java\.sql\//],
  [
    'held out',
    false,
    'python',
    'data compression archives',
    /^\/library\/(archiving|zlib|gzip|bz2|lzma|zipfile|tarfile)\./,
  ],
  ['held out', false, 'postgres', 'stored procedures procedural language', /^\/plpgsql/],
].map(([half, inPaths, site, topic, section]) => ({ half, inPaths, site, topic, section }))
