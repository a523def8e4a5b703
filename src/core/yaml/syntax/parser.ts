import { depthError, limitError, syntaxError, type Unreadable } from '../fault';
import { MAX_DEPTH, MAX_DOCUMENT_LENGTH } from '../limits';
import { Scanner, type ScanOptions, type Token, type TokenType } from './scanner';

/** A piece of a document, before scalars get their types and before aliases and merges are expanded. */
export type Node =
  | ScalarNode
  | { readonly type: 'list'; readonly offset: number; readonly items: Node[] }
  | { readonly type: 'map'; readonly offset: number; readonly entries: Entry[] }
  | { readonly type: 'alias'; readonly offset: number; readonly anchor: Anchor };

export interface ScalarNode {
  /** `omitted` is a value that is left out inside brackets. */
  readonly type: 'plain' | 'text' | 'omitted';
  readonly offset: number;
  readonly text: string;
  readonly tag?: string;
  readonly block?: '|' | '>';
}

export interface Entry {
  readonly key: Node;
  readonly value: Node;
}

export interface Anchor {
  /** Set once the node has been read to its end. */
  node?: Node;
}

export interface Tree {
  readonly root: Node;
  /** The offset of each comment's `#`. */
  readonly comments: readonly number[];
}

const CONTROL = /[^\t\n -~\x85\xa0-\ufffd]/;
const INDENTATION = 'Line it up with the entries above it, and check the quotes before it.';

/** Parses one document. Throws `Unreadable`. */
export function parseTree(text: string, options: ScanOptions): Tree {
  if (text.length > MAX_DOCUMENT_LENGTH) {
    throw limitError(0, `The document is larger than ${MAX_DOCUMENT_LENGTH / 2 ** 20} MiB, which is the limit.`);
  }
  const control = options.json ? null : CONTROL.exec(text);
  if (control) {
    const hint = control[0] === '\0' ? 'If the file is UTF-16, save it as UTF-8.' : undefined;
    throw syntaxError(control.index, 'The line holds a control character, which YAML allows only as an escape.', hint);
  }
  const { tokens, comments } = new Scanner(text, options).scan();
  return { root: new Parser(tokens).document(), comments };
}

class Parser {
  private readonly anchors = new Map<string, Anchor>();
  private next = 0;
  private depth = 0;

  constructor(private readonly tokens: readonly Token[]) {}

  document(): Node {
    const root = this.nodeUnless(['end', '...'], 0, 'block');
    const isEnded = this.take('...');
    while (this.take('...'));
    if (this.token.type === 'end') return root;
    const problem = isEnded ? 'follows `...`' : 'is outside the document, whose first line sets its indentation';
    throw syntaxError(this.token.offset, `This ${problem}, so it would be dropped.`, 'A new document needs `---`.');
  }

  private get token(): Token {
    return this.tokens[this.next] as Token;
  }

  private take(type: TokenType): Token | undefined {
    return this.token.type === type ? this.tokens[this.next++] : undefined;
  }

  /** A node, or an empty one if one of these tokens comes first. */
  private nodeUnless(ends: readonly TokenType[], offset: number, context: Context): Node {
    return ends.includes(this.token.type) ? empty(offset, context) : this.node(context);
  }

  private node(context: Context): Node {
    const { offset } = this.token;
    const alias = this.take('alias');
    if (alias) return this.alias(alias);
    let tag = this.take('tag');
    const name = this.take('anchor');
    tag ??= this.take('tag');
    const anchor: Anchor | undefined = name && {};
    if (name && anchor) this.anchors.set(name.text, anchor);

    let node = this.content(context) ?? (name || tag ? empty(offset, context) : undefined);
    if (!node) throw syntaxError(this.token.offset, 'A value is expected here.', 'Check the brackets and commas.');
    if (tag && 'text' in node) node = { ...node, tag: tag.text };
    if (anchor) anchor.node = node;
    return node;
  }

  private alias({ offset, text }: Token): Node {
    const anchor = this.anchors.get(text);
    if (anchor?.node) return { type: 'alias', offset, anchor };
    if (anchor) throw syntaxError(offset, 'An alias stands inside its own anchor, so it would never end.');
    const hint = 'Anchors do not reach across `---`. If this is text that starts with `*`, put it in quotes.';
    throw syntaxError(offset, 'An alias names no anchor earlier in this document.', hint);
  }

  private content(context: Context): Node | undefined {
    const { token } = this;
    const { type, offset } = token;
    if (type === 'plain' || type === 'text') return this.tokens[this.next++] as ScalarNode;
    if (++this.depth > MAX_DEPTH) throw depthError(offset);
    let node: Node | undefined;
    // A list that is a map's value need not be indented.
    if (type === '-' && context === 'entry') node = { type: 'list', offset, items: this.blockItems(END_OF_ENTRY_ITEM) };
    else if (this.take('list')) node = this.closed({ type: 'list', offset, items: this.blockItems(END_OF_ITEM) });
    else if (this.take('map')) node = this.closed({ type: 'map', offset, entries: this.blockEntries() });
    else if (this.take('[')) node = { type: 'list', offset, items: this.flow(token, ']', () => this.flowItem()) };
    else if (this.take('{')) node = { type: 'map', offset, entries: this.flow(token, '}', () => this.flowEntry('}')) };
    this.depth--;
    return node;
  }

  private closed(node: Node): Node {
    if (this.take('close')) return node;
    const expected = node.type === 'map' ? 'a key of the map' : 'a `- ` item of the list';
    throw syntaxError(this.token.offset, `This is not ${expected} that it stands in.`, INDENTATION);
  }

  private blockItems(ends: readonly TokenType[]): Node[] {
    const items: Node[] = [];
    for (let dash = this.take('-'); dash; dash = this.take('-'))
      items.push(this.nodeUnless(ends, dash.offset, 'block'));
    return items;
  }

  private blockEntries(): Entry[] {
    const entries: Entry[] = [];
    for (let mark = this.take('?'); mark; mark = this.take('?')) {
      const key = this.nodeUnless(END_OF_ENTRY, mark.offset, 'entry');
      const value = this.take(':') ? this.nodeUnless(END_OF_ENTRY, mark.offset, 'entry') : empty(mark.offset, 'entry');
      entries.push({ key, value });
    }
    return entries;
  }

  private flow<Item>(open: Token, close: ']' | '}', read: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.take(close)) {
      if (this.token.type === 'end') throw this.unclosed(open, close);
      items.push(read());
      if (!this.take(',') && this.token.type !== close) throw this.unclosed(open, close);
    }
    return items;
  }

  private unclosed(open: Token, close: string): Unreadable {
    const hint = 'Inside brackets, text with any of `,?[]{}` needs quotes.';
    return this.tokens.some((token, index) => index >= this.next && token.type === close)
      ? syntaxError(this.token.offset, `A \`,\` or \`${close}\` is expected here.`, hint)
      : syntaxError(open.offset, `The \`${open.type}\` that opens here is never closed.`);
  }

  private flowItem(): Node {
    const { type, offset } = this.token;
    return type === '?' ? { type: 'map', offset, entries: [this.flowEntry(']')] } : this.node('flow');
  }

  private flowEntry(close: TokenType): Entry {
    const { offset } = this.token;
    if (!this.take('?')) return { key: this.node('flow'), value: empty(offset, 'flow') };
    const key = this.nodeUnless(close === '}' ? [':', ',', close] : [], offset, 'flow');
    return { key, value: this.take(':') ? this.nodeUnless([',', close], offset, 'flow') : empty(offset, 'flow') };
  }
}

/** Where a node stands: `entry` is as a key or value of a map without brackets. */
type Context = 'block' | 'entry' | 'flow';

const END_OF_ITEM: readonly TokenType[] = ['-', 'close'];
const END_OF_ENTRY: readonly TokenType[] = ['?', ':', 'close'];
const END_OF_ENTRY_ITEM: readonly TokenType[] = ['-', ...END_OF_ENTRY];

function empty(offset: number, context: Context): Node {
  return { type: context === 'flow' ? 'omitted' : 'plain', offset, text: '' };
}
