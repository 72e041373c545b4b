/** What the HTML standard says of an element, as bits. */
export const Trait = {
  Void: 1 << 0,
  /** Belongs in `head` until the body begins. */
  Metadata: 1 << 1,
  ClosesParagraph: 1 << 2,
  /** The end tag of an inline element does not reach past it. */
  Special: 1 << 3,
  /** No end tag but a table's reaches past it. */
  Scope: 1 << 4,
  /** Is opened again if something else closes it. */
  Formatting: 1 << 5,
  Heading: 1 << 6,
  TablePart: 1 << 7,
  /** Holds only table parts: anything else is moved before the table. */
  TableFrame: 1 << 8,
  /** Is set apart from the text around it. */
  Block: 1 << 9,
  /** Its text is not shown. */
  Unseen: 1 << 10,
  KeepsSpace: 1 << 11,
  /** Character references mean nothing in it. */
  Literal: 1 << 12,
} as const

const HEADINGS = 'h1 h2 h3 h4 h5 h6'
const TABLE_PARTS = 'caption col colgroup tbody td tfoot th thead tr'
const BLOCKS =
  `${HEADINGS} address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure ` +
  'footer form header hgroup hr li listing main menu nav ol p plaintext pre search section summary table ul xmp'

const ELEMENTS: Record<keyof typeof Trait, string> = {
  Void: 'area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr',
  Metadata: 'base basefont bgsound link meta noframes noscript script style template title',
  ClosesParagraph: BLOCKS,
  Special: `${BLOCKS} ${TABLE_PARTS} applet body button frameset head html marquee noscript object select template`,
  Scope: 'applet caption html marquee object table td template th',
  Formatting: 'a b big code em font i nobr s small strike strong tt u',
  Heading: HEADINGS,
  TablePart: TABLE_PARTS,
  TableFrame: 'table tbody tfoot thead tr',
  Block: `${BLOCKS} ${TABLE_PARTS} body br legend option title`,
  Unseen: 'iframe noembed noframes script style template',
  KeepsSpace: 'listing plaintext pre script style textarea xmp',
  Literal: 'iframe noembed noframes plaintext script style xmp',
}

export const TRAITS = new Map<string, number>([['span', 0]])
for (const [trait, bit] of Object.entries(Trait)) {
  for (const name of ELEMENTS[trait as keyof typeof Trait].split(' ')) TRAITS.set(name, (TRAITS.get(name) ?? 0) | bit)
}
