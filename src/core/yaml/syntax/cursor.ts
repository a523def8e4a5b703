export const TAB = 9;
const NEWLINE = 10;
export const SPACE = 32;
export const HASH = 35;
export const COLON = 58;

/** YAML 1.1 also ends a line at NEL and at Unicode's line and paragraph separators. */
export function isBreak(code: number): boolean {
  return code === NEWLINE || code === 0x85 || code === 0x2028 || code === 0x2029;
}

export function isBlank(code: number): boolean {
  return code === SPACE || code === TAB;
}

/** White space of any kind, or the end of the text. */
export function endsWord(code: number): boolean {
  return code <= SPACE || isBreak(code);
}

/** A position in a document's text, which holds no control characters. */
export class Cursor {
  at = 0;
  lineStart = 0;

  constructor(readonly text: string) {}

  get column(): number {
    return this.at - this.lineStart;
  }

  /** The character here or further on; 0 past the end. */
  code(ahead = 0): number {
    return this.at + ahead < this.text.length ? this.text.charCodeAt(this.at + ahead) : 0;
  }

  /** Moves past what a sticky pattern matches here. */
  take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text)?.[0];
    this.at += match?.length ?? 0;
    return match;
  }

  /** Moves past a line break, and gives what it stands for. */
  takeBreak(): string {
    const code = this.code();
    this.lineStart = ++this.at;
    return code > 0x85 ? String.fromCharCode(code) : '\n';
  }

  takeRestOfLine(): string {
    return this.take(/[^\n\x85\u2028\u2029]*/y) ?? '';
  }

  atDocumentMarker(): boolean {
    if (this.column !== 0 || !endsWord(this.code(3))) return false;
    return this.text.startsWith('...', this.at) || this.text.startsWith('---', this.at);
  }
}
