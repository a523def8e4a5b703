// The actions of a Go template, as Helm and Flux Operator write them: https://pkg.go.dev/text/template

export interface Action {
  /** Its place in the text, delimiters included. */
  readonly start: number;
  readonly end: number;
  /** A string keeps its quotes, and a `)` the fields that follow it. What Go could not read is one last token. */
  readonly tokens: readonly string[];
  readonly offsets: readonly number[];
  readonly isComment: boolean;
  readonly isClosed: boolean;
  /** Whether a `-` takes the space before it away, and that after it. */
  readonly trims: readonly [before: boolean, after: boolean];
}

const SPACE = String.raw`[ \t\r\n]`;
const STRING = String.raw`"(?:[^"\\\n]|\\.)*"|\x60[^\x60]*\x60|'(?:[^'\\\n]|\\.)*'`;
const WORD = String.raw`:=|[=|(,]|\)[.\p{L}\w]*|[$.+\-\p{L}\w]+`;

/** Finds the actions between two delimiters, which are given as patterns. */
export function scannerFor(open: string, close: string): (text: string) => Action[] {
  const opening = new RegExp(String.raw`${open}(-${SPACE})?(/\*[^]*?\*/)?`, 'g');
  const unreadable = `(?:(?!${open}|${close})[^])+`;
  const next = new RegExp(`${SPACE}*(?:((?<=${SPACE})-)?${close}|(${STRING}|${WORD}|${unreadable}))`, 'uy');
  return (text) => {
    const actions: Action[] = [];
    opening.lastIndex = 0;
    for (let first; (first = opening.exec(text));) {
      const [tokens, offsets]: [string[], number[]] = [[], []];
      let match;
      for (next.lastIndex = opening.lastIndex; (match = next.exec(text));) {
        opening.lastIndex = next.lastIndex;
        if (match[2] === undefined) break;
        tokens.push(match[2]);
        offsets.push(next.lastIndex - match[2].length);
      }
      const [start, end, isComment] = [first.index, opening.lastIndex, first[2] !== undefined];
      const trims = [first[1] !== undefined, match?.[1] !== undefined] as const;
      actions.push({ start, end, tokens, offsets, isComment, isClosed: match !== null, trims });
    }
    return actions;
  };
}

export const helmActions = scannerFor(String.raw`\{\{`, String.raw`\}\}`);

/** The text of a string token. */
export function literalOf(token: string | undefined): string | undefined {
  if (token?.startsWith('`')) return token.slice(1, -1);
  return token?.startsWith('"') ? token.slice(1, -1).replace(/\\(["\\])/g, '$1') : undefined;
}
