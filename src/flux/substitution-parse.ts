/** One `${…}`. */
export interface Expression {
  readonly name: string;
  /** As written, such as `:=` or `//`. It is `''` for a bare variable and `length` for `${#NAME}`. */
  readonly operator: string;
  readonly operands: readonly Part[];
  /** The whole of it, as written. */
  readonly text: string;
}

export type Part = string | Expression;

/** Text that Flux cannot parse. */
export class SubstitutionSyntaxError extends Error {
  /** @param offset Where the `${` at fault is. */
  constructor(readonly offset: number) {
    super('Flux cannot parse a `${…}` expression.');
  }
}

const MAX_NESTING = 100;
const NAME = /[\p{L}\p{Nd}_]+/uy;
const OPERATOR = /:[-=?+]?|=|[,^]{1,2}|\/[/#%]?|##?|%%?/y;
const CLOSE = /\}/y;
const OPEN = /\$\{/y;
const TEXT = /[^$]+|\$(?!\{)\$?/y;
// An operand's text ends at its delimiter or at a nested expression. Only those of a replacement know escapes.
const OPERAND = /(?:[^$}]|\$(?!\{))+/y;
const OFFSET = /(?:[^$}:]|\$(?!\{))+/y;
const PATTERN = /(?:\$\$|\\[\\/]|[^$/]|\$(?!\{))+/y;
const REPLACEMENT = /(?:\$\$|\\[\\/]|[^$}]|\$(?!\{))+/y;

export function isDefault(operator: string): boolean {
  return /^(?:=|:[-=?+])$/.test(operator);
}

/** Splits text into literal parts, with `$$` already collapsed, and expressions. */
export function parseTemplate(text: string): Part[] {
  return new Parser(text).template();
}

/** The expression that starts at an offset, unless Flux cannot parse it. */
export function expressionAt(text: string, offset: number): Expression | undefined {
  try {
    return new Parser(text, offset).expression(0);
  } catch (error) {
    if (error instanceof SubstitutionSyntaxError) return undefined;
    throw error;
  }
}

class Parser {
  private outermost = 0;

  constructor(
    private readonly text: string,
    private at = 0,
  ) {}

  template(): Part[] {
    const parts: Part[] = [];
    while (this.at < this.text.length) {
      this.outermost = this.at;
      const literal = this.take(TEXT);
      parts.push(literal === '$$' ? '$' : (literal ?? this.expression(0)));
    }
    return parts;
  }

  expression(depth: number): Expression {
    const start = this.at;
    if (depth > MAX_NESTING) this.fail();
    this.expect(OPEN);
    const isLength = this.take(/#/y) !== undefined;
    const name = this.expect(NAME);
    const operator = isLength ? 'length' : (this.take(OPERATOR) ?? '');
    const operands = this.operands(operator, depth + 1);
    this.expect(CLOSE);
    return { name, operator, operands, text: this.text.slice(start, this.at) };
  }

  private operands(operator: string, depth: number): Part[] {
    const operands: Part[] = [];
    const read = (pattern: RegExp): void => {
      const literal = this.take(pattern);
      const hasEscapes = pattern === PATTERN || pattern === REPLACEMENT;
      operands.push((hasEscapes ? literal?.replace(/\$(\$)|\\([\\/])/g, '$1$2') : literal) ?? this.expression(depth));
    };
    if (isDefault(operator)) {
      while (this.text[this.at] !== '}') read(OPERAND);
    } else if (operator === ':') {
      read(OFFSET);
      if (this.take(/:+/y)) read(OPERAND);
    } else if (operator.startsWith('/')) {
      read(PATTERN);
      this.expect(/\/+/y);
      if (this.text[this.at] !== '}') read(REPLACEMENT);
    } else if (/^[#%]/.test(operator)) read(OPERAND);
    return operands;
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text)?.[0];
    this.at += match?.length ?? 0;
    return match;
  }

  private expect(pattern: RegExp): string {
    return this.take(pattern) ?? this.fail();
  }

  private fail(): never {
    throw new SubstitutionSyntaxError(this.outermost);
  }
}
