import t from 'tap'
import { decodeText, sniffEncoding } from '../../dist/html/encoding.js'

const bytes = (text) => Buffer.from(text, 'latin1')
const HTML = 'text/html'
const XML = '<?xml version="1.0" encoding="Shift_JIS"?>'

const CASES = [
  ['nothing said', '<p>', undefined, HTML, 'utf-8'],
  ['no body', '', undefined, HTML, 'utf-8'],
  ['a UTF-8 mark beats the header', '\xef\xbb\xbf', 'koi8-r', HTML, 'utf-8'],
  ['a UTF-16 mark beats the header', '\xfe\xff', 'utf-8', 'text/plain', 'utf-16be'],
  ['the header beats meta', '<meta charset=utf-8>', 'Latin1', HTML, 'windows-1252'],
  ['an unknown label is passed over', '<meta charset=gb2312>', 'none', HTML, 'gbk'],
  ['no type counts as HTML', '<meta charset=big5>', undefined, undefined, 'big5'],
  ['a late meta', `<style>${' '.repeat(100_000)}</style><meta charset=euc-kr>`, undefined, HTML, 'euc-kr'],
  ['a meta in a comment', '<!-- <meta charset="utf-8"> --><meta charset=gbk>', undefined, HTML, 'gbk'],
  ["a script's charset", '<script charset="utf-8"></script><meta charset=gbk>', undefined, HTML, 'gbk'],
  ['the first meta', '<meta charset=gbk><meta charset="utf-8">', undefined, HTML, 'gbk'],
  ['meta cannot say UTF-16', '<meta charset=utf-16>', undefined, HTML, 'utf-8'],
  ['meta means nothing in text', '<meta charset=gbk>', undefined, 'text/plain', 'utf-8'],
  ['nor in XML', '<html><meta charset="gbk"/>', undefined, 'application/xhtml+xml', 'utf-8'],
  ['an XML declaration', `${XML}<meta charset="gbk"/>`, undefined, 'text/xml', 'shift_jis'],
  ['in HTML, meta beats it', `${XML}<meta charset="gbk"/>`, undefined, HTML, 'gbk'],
]

for (const [name, body, charset, type, expected] of CASES)
  t.equal(sniffEncoding(bytes(body), charset, type), expected, name)

t.equal(decodeText(bytes('\xef\xbb\xbfa\xff'), 'utf-8'), 'a\ufffd')
t.equal(decodeText(bytes('\xfe\xff\x4e\x2d'), 'utf-16be'), '中')
t.equal(decodeText(bytes('\xe9\x46\xa2\xe3'), 'gbk'), '镕€')
t.equal(decodeText(bytes('abc'), 'replacement'), '\ufffd')
