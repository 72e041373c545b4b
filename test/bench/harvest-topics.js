const INTERNET_CHAPTER =
  /^\/library\/(internet|webbrowser|wsgiref|urllib|http|(ftp|pop|imap|smtp)lib|uuid|socketserver|xmlrpc|ipaddress)\./
const APPLICATION_CHAPTERS = /^\/(reference-(client|server)|app-|pg(bench|archivecleanup|test|upgrade|waldump))/

/**
 * A topic's relevant pages are those of one section of the manual. `inPaths` says whether the topic's words name that
 * section in its URLs. The scoring is tuned on the `tuning` topics. Those `since tuned on` were held out until their
 * misses were studied. Those `held out` were fixed before that, and are never tuned on.
 */
export const TOPICS = [
  ['tuning', true, 'jdk', 'sound', /^\/java\.desktop\/javax\/sound\//],
  ['tuning', true, 'python', 'asyncio', /^\/library\/asyncio/],
  ['tuning', true, 'postgres', 'text search', /^\/textsearch/],
  ['tuning', false, 'jdk', 'threads parallel synchronization', /^\/java\.base\/java\/util\/concurrent\//],
  ['tuning', false, 'python', 'native extension objects reference counts', /^\/c-api\//],
  ['tuning', false, 'postgres', 'server programming interface', /^\/spi[-.]/],
  ['since tuned on', true, 'jdk', 'printing', /^\/java\.desktop\/javax\/print\//],
  ['since tuned on', true, 'python', 'email', /^\/library\/email/],
  ['since tuned on', true, 'postgres', 'libpq', /^\/libpq/],
  ['since tuned on', false, 'jdk', 'relational database access', /^\/java\.sql\//],
  [
    'since tuned on',
    false,
    'python',
    'data compression archives',
    /^\/library\/(archiving|zlib|gzip|bz2|lzma|zipfile|tarfile)\./,
  ],
  ['since tuned on', false, 'postgres', 'stored procedures procedural language', /^\/plpgsql/],
  ['held out', false, 'jdk', 'geometry shapes curves', /^\/java\.desktop\/java\/awt\/geom\//],
  ['held out', false, 'python', 'internet protocols', INTERNET_CHAPTER],
  ['held out', false, 'postgres', 'command line applications utilities', APPLICATION_CHAPTERS],
].map(([set, inPaths, site, topic, section]) => ({ set, inPaths, site, topic, section }))
