import { QUOTE_IT, countError, depthError, syntaxError, tabError } from '../fault';
import { MAX_DEPTH, MAX_TOKENS } from '../limits';
import type { Dialect } from '../scalars';
import { Cursor, HASH, SPACE, TAB, endsWord, isBreak } from './cursor';
import { scanBlock, scanPlain, scanQuoted } from './scalars';

type Punctuation = '[' | ']' | '{' | '}' | ',' | '-' | '?' | ':' | '...';
/** Indentation is turned into tokens that open and close maps and lists, and each key gets a `?`. */
export type TokenType = Punctuation | 'map' | 'list' | 'close' | 'alias' | 'anchor' | 'tag' | 'plain' | 'text' | 'end';

export interface Token {
  readonly type: TokenType;
  readonly offset: number;
  readonly text: string;
  readonly block?: '|' | '>';
}

export interface ScanOptions {
  readonly dialect: Dialect;
  readonly json: boolean;
}

/** Something that will turn out to be a key if a `:` follows on its line. */
interface PossibleKey {
  readonly index: number;
  readonly offset: number;
  readonly lineStart: number;
  /** It stands where the open map's keys do, so it can be nothing else. */
  readonly required: boolean;
}

const LONGEST_KEY = 1024;
const TAG = /!(?:<[\w;/?:@&=+$,.!~*'()[\]%-]+>|(?:!|(?![\w-]+!))[\w;/?:@&=+$,.!~*'()[\]%-]*)/y;

/**
 * Splits a document into tokens by the rules of Go's YAML library. Those of YAML 1.2, which JavaScript's libraries
 * follow, reject files that Kubernetes reads, such as a `]` in line with its key, and accept others that it rejects.
 */
export class Scanner {
  readonly tokens: Token[] = [];
  /** The offset of each comment's `#`. */
  readonly comments: number[] = [];
  private readonly cursor: Cursor;
  private readonly indents: number[] = [];
  /** One for the block level, and one for each open bracket. */
  private readonly keys: (PossibleKey | undefined)[] = [undefined];
  private indent = -1;
  private keyAllowed = true;

  constructor(
    text: string,
    private readonly options: ScanOptions,
  ) {
    this.cursor = new Cursor(text);
  }

  scan(): this {
    const { cursor } = this;
    if (cursor.take(/---/y)) this.keyAllowed = false;
    if (cursor.take(/(?:[ \t]*\n)?\ufeff/y)) [cursor.lineStart, this.keyAllowed] = [cursor.at, true];
    for (this.skipSpace(); cursor.code() !== 0; this.skipSpace()) {
      this.closeTo(cursor.column);
      this.token();
      if (this.tokens.length > MAX_TOKENS)
        throw countError(cursor.at, 'document', MAX_TOKENS, 'keys, values and marks');
    }
    this.finish('end');
    return this;
  }

  private get inFlow(): boolean {
    return this.keys.length > 1;
  }

  private skipSpace(): void {
    const { cursor } = this;
    for (let code = cursor.code(); ; code = cursor.code()) {
      if (code === SPACE || (code === TAB && (this.inFlow || !this.keyAllowed || this.options.json))) cursor.at++;
      else if (code === HASH) this.comment();
      else if (isBreak(code)) {
        cursor.takeBreak();
        this.keyAllowed ||= !this.inFlow;
      } else if (code === TAB && this.followsComment()) cursor.take(/[ \t]+/y);
      else return;
    }
  }

  private comment(): void {
    if (this.cursor.code() !== HASH) return;
    this.comments.push(this.cursor.at);
    this.cursor.takeRestOfLine();
  }

  /** kustomize's library overlooks tabs between two comments. */
  private followsComment(): boolean {
    const { text, at } = this.cursor;
    const last = this.comments.at(-1) ?? -1;
    if (this.options.dialect !== 'kustomize' || last < (this.tokens.at(-1)?.offset ?? 0)) return false;
    return /^\s*#/.test(text.slice(at, at + 512));
  }

  private token(): void {
    const { cursor } = this;
    const offset = cursor.at;
    const char = cursor.text.charAt(offset);
    const standsAlone = endsWord(cursor.code(1));
    if (cursor.atDocumentMarker()) {
      this.finish('...');
      cursor.at += 3;
    } else if (char === '[' || char === '{') {
      this.noteKey();
      if (this.keys.push(undefined) > MAX_DEPTH + 1) throw depthError(offset);
      this.punctuation(char, true);
    } else if (char === ']' || char === '}' || char === ',') {
      this.dropKey();
      if (char !== ',' && this.inFlow) this.keys.pop();
      this.punctuation(char, char === ',');
    } else if ((char === '-' && standsAlone) || (char === '?' && (standsAlone || this.inFlow))) {
      this.openHere(char === '-' ? 'list' : 'map', `A \`${char}\` cannot start an entry in the middle of a line.`);
      this.dropKey();
      this.punctuation(char, char === '-' || !this.inFlow);
    } else if (char === ':' && (standsAlone || this.inFlow)) this.value();
    else if ((char === '|' || char === '>') && !this.inFlow) {
      this.dropKey();
      this.keyAllowed = true;
      this.tokens.push({
        type: 'text',
        offset,
        text: scanBlock(cursor, this.indent, () => this.comment()),
        block: char,
      });
    } else {
      this.noteKey();
      this.keyAllowed = false;
      this.tokens.push(this.word(char, offset));
    }
  }

  private word(char: string, offset: number): Token {
    const { cursor } = this;
    switch (char) {
      case '"':
      case "'":
        return { type: 'text', offset, text: scanQuoted(cursor, this.options.json) };
      case '&':
      case '*': {
        const name = cursor.take(/.[\w-]+(?![^\s\x85?:,\]}%@`])/y)?.slice(1);
        if (name) return { type: char === '&' ? 'anchor' : 'alias', offset, text: name };
        throw syntaxError(
          offset,
          `A \`${char}\` must be followed by an anchor's name: letters, digits, - and _.`,
          QUOTE_IT,
        );
      }
      case '!': {
        const tag = cursor.take(TAG);
        if (tag && !/^!!$|%(?![0-7][\da-f])/i.test(tag) && endsWord(cursor.code()))
          return { type: 'tag', offset, text: tag };
        throw syntaxError(offset, 'A `!` starts a YAML tag, and this one is malformed.', QUOTE_IT);
      }
      case '\t':
        throw tabError(offset);
    }
    if (char === '%' && cursor.column === 0)
      throw syntaxError(offset, 'Kubernetes does not read `%` directives.', 'Remove the line.');
    if ('%@`|>'.includes(char)) throw syntaxError(offset, `Unquoted text cannot start with ${char} here.`, QUOTE_IT);
    const text = scanPlain(cursor, this.indent + 1, this.inFlow);
    // Looking for more of the text may have led to the start of a new line.
    this.keyAllowed = cursor.lineStart > offset && cursor.text.slice(cursor.lineStart, cursor.at).trim() === '';
    return { type: 'plain', offset, text };
  }

  private value(): void {
    const { cursor } = this;
    const key = this.keys.at(-1);
    if (key?.lineStart === cursor.lineStart && (cursor.at - key.offset <= LONGEST_KEY || this.options.json)) {
      this.tokens.splice(key.index, 0, { type: '?', offset: key.offset, text: '' });
      this.open('map', key.offset, key.offset - key.lineStart, key.index);
      this.keys[this.keys.length - 1] = undefined;
      this.punctuation(':', false);
      return;
    }
    if (key?.lineStart === cursor.lineStart)
      throw syntaxError(key.offset, `A key is longer than ${LONGEST_KEY} characters.`);
    if (key && this.options.json) this.tokens.splice(key.index, 0, { type: '?', offset: key.offset, text: '' });
    this.dropKey();
    this.openHere('map', 'A `:` cannot start a map here: the line is indented wrongly, or unquoted text holds `: `.');
    this.punctuation(':', !this.inFlow);
  }

  private punctuation(type: Punctuation, keyAllowed: boolean): void {
    this.tokens.push({ type, offset: this.cursor.at++, text: '' });
    this.keyAllowed = keyAllowed;
  }

  private noteKey(): void {
    if (!this.keyAllowed) return;
    this.dropKey();
    const { at, lineStart, column } = this.cursor;
    const required = !this.inFlow && column === this.indent;
    this.keys[this.keys.length - 1] = { index: this.tokens.length, offset: at, lineStart, required };
  }

  private dropKey(): void {
    const key = this.keys.at(-1);
    if (key?.required) {
      const hint = 'Write `key: value`, with a space after the colon, or indent the line if it goes on from above.';
      throw syntaxError(key.offset, 'A key is expected on this line, but no `: ` follows it.', hint);
    }
    this.keys[this.keys.length - 1] = undefined;
  }

  private openHere(type: 'map' | 'list', problem: string): void {
    if (!this.inFlow && !this.keyAllowed) throw syntaxError(this.cursor.at, problem, QUOTE_IT);
    this.open(type, this.cursor.at, this.cursor.column, this.tokens.length);
  }

  private open(type: 'map' | 'list', offset: number, column: number, index: number): void {
    if (this.inFlow || column <= this.indent) return;
    if (this.indents.push(this.indent) > MAX_DEPTH) throw depthError(offset);
    this.indent = column;
    this.tokens.splice(index, 0, { type, offset, text: '' });
  }

  private closeTo(column: number): void {
    while (!this.inFlow && this.indent > column) {
      this.tokens.push({ type: 'close', offset: this.cursor.at, text: '' });
      this.indent = this.indents.pop() ?? -1;
    }
  }

  private finish(type: 'end' | '...'): void {
    this.closeTo(-1);
    this.dropKey();
    this.keyAllowed = false;
    this.tokens.push({ type, offset: this.cursor.at, text: '' });
  }
}
