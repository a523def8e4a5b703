import { stringValue, syntaxError, tokenize, type Token } from './tokens';
import { Box, type Value } from './values';

/** An item of a list, or an entry of a map. An optional one is left out when it has no value. */
export interface Entry {
  readonly key?: Expression;
  readonly value: Expression;
  readonly optional: boolean;
}

export interface Call {
  readonly type: 'call';
  /** A function's name, or an operator: `+`, `in`, `?:`, `negate`. */
  readonly name: string;
  readonly target?: Expression;
  readonly args: readonly Expression[];
}

export type Expression =
  | Call
  | { readonly type: 'literal'; readonly value: Value }
  | { readonly type: 'name'; readonly name: string }
  | { readonly type: 'select'; readonly operand: Expression; readonly field: string; readonly optional: boolean }
  | { readonly type: 'index'; readonly operand: Expression; readonly index: Expression; readonly optional: boolean }
  | { readonly type: 'list' | 'map' | 'message'; readonly entries: readonly Entry[] };

/** Words that cannot name a variable. */
export const RESERVED: ReadonlySet<string> = new Set(
  'true false null in as break const continue else for function if import let loop package namespace return var void while'.split(
    ' ',
  ),
);

/** Binary operators, from the loosest to the tightest. */
const LEVELS = [['||'], ['&&'], ['==', '!=', '<', '<=', '>', '>=', 'in'], ['+', '-'], ['*', '/', '%']];
const CONSTANTS = new Map<string, Value>(Object.entries({ true: true, false: false, null: null }));
/** The standard macros that bind a variable, by name and number of arguments. */
const BINDS = /^(?:(?:all|exists|exists_one|filter|map)\/2|map\/3)$/;
/** The limits of Go's CEL parser. */
const [MAX_DEPTH, MAX_LENGTH] = [250, 100_000];

/** Reads a CEL expression, or throws a `SyntaxError` that says what is wrong and where. */
export function parseCel(source: string): Expression {
  if (source.length > MAX_LENGTH) throw new SyntaxError(`it is longer than ${MAX_LENGTH} characters`);
  return new Parser(source).whole();
}

/** What is wrong with the syntax of a CEL expression, if anything: `unexpected ")" at column 7`. */
export function celSyntaxError(expression: string): string | undefined {
  try {
    parseCel(expression);
    return undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return error.message;
    throw error;
  }
}

/** `a.b.c` as text, if the expression is no more than that. */
export function qualifiedName(expression: Expression): string | undefined {
  let [current, rest] = [expression, ''];
  while (current.type === 'select' && !current.optional)
    [current, rest] = [current.operand, `.${current.field}${rest}`];
  return current.type === 'name' ? current.name + rest : undefined;
}

const operator = (name: string, ...args: Expression[]): Call => ({ type: 'call', name, args });

class Parser {
  private readonly tokens: Token[];
  private index = 0;
  private depth = 0;

  constructor(private readonly source: string) {
    this.tokens = tokenize(source);
  }

  whole(): Expression {
    const expression = this.expression();
    return this.next.kind === 'end' ? expression : this.unexpected();
  }

  private get next(): Token {
    return this.tokens[this.index] ?? { kind: 'end', text: '', at: this.source.trimEnd().length };
  }

  private fail(problem: string, token = this.next): never {
    throw syntaxError(problem, this.source, token.at);
  }

  private unexpected(): never {
    const { kind, text } = this.next;
    this.fail(`unexpected ${kind === 'end' || kind === 'string' ? kind : `"${text}"`}`);
  }

  private accept(text: string): boolean {
    const found = this.next.text === text;
    if (found) this.index++;
    return found;
  }

  private expect(text: string): void {
    if (!this.accept(text)) this.fail(`expected "${text}"`);
  }

  private word(): string {
    const { kind, text } = this.next;
    if (kind !== 'word' || text === 'in' || CONSTANTS.has(text)) this.unexpected();
    this.index++;
    return text.replaceAll('`', '');
  }

  private expression(): Expression {
    if (++this.depth > MAX_DEPTH) this.fail('too much nesting');
    let expression = this.binary(0);
    if (this.accept('?')) {
      const then = this.binary(0);
      this.expect(':');
      expression = operator('?:', expression, then, this.expression());
    }
    this.depth--;
    return expression;
  }

  private binary(level: number): Expression {
    const operators = LEVELS[level];
    if (!operators) return this.unary();
    let left = this.binary(level + 1);
    for (let name = this.next.text; operators.includes(name); name = this.next.text) {
      this.index++;
      left = operator(name, left, this.binary(level + 1));
    }
    return left;
  }

  private unary(): Expression {
    const sign = this.next.text;
    let count = 0;
    while ((sign === '!' || sign === '-') && !this.atNegativeNumber() && this.accept(sign)) count++;
    const operand = this.member();
    return count % 2 === 1 ? operator(sign === '!' ? '!' : 'negate', operand) : operand;
  }

  private atNegativeNumber(): boolean {
    return this.next.text === '-' && this.tokens[this.index + 1]?.kind === 'number';
  }

  private member(): Expression {
    let operand = this.primary();
    for (;;) {
      if (this.accept('.')) {
        const optional = this.accept('?');
        const field = this.word();
        const isCall = !optional && this.next.text === '(';
        operand = isCall ? this.call(field, operand) : { type: 'select', operand, field, optional };
      } else if (this.accept('[')) {
        const optional = this.accept('?');
        operand = { type: 'index', operand, optional, index: this.expression() };
        this.expect(']');
      } else if (this.next.text === '{' && qualifiedName(operand) !== undefined && this.accept('{')) {
        operand = { type: 'message', entries: this.entries('}', () => ({ type: 'literal', value: this.word() })) };
      } else {
        return operand;
      }
    }
  }

  private primary(): Expression {
    const token = this.next;
    if (token.kind === 'number' || this.atNegativeNumber()) return { type: 'literal', value: this.number() };
    if (token.kind === 'string' || CONSTANTS.has(token.text)) {
      this.index++;
      const value = token.kind === 'string' ? stringValue(token, this.source) : (CONSTANTS.get(token.text) ?? null);
      return { type: 'literal', value };
    }
    if (this.accept('[')) return { type: 'list', entries: this.entries(']') };
    if (this.accept('{')) return { type: 'map', entries: this.entries('}', () => this.expression()) };
    if (this.accept('(')) {
      const inner = this.expression();
      this.expect(')');
      return inner;
    }
    this.accept('.');
    const name = this.word();
    if (RESERVED.has(name)) this.fail(`"${name}" is a reserved word`, token);
    return this.next.text === '(' ? this.call(name) : { type: 'name', name };
  }

  private number(): Value {
    const negative = this.accept('-');
    const { text } = this.next;
    const isDouble = !text.startsWith('0x') && /[.e]/i.test(text);
    const isUnsigned = /u$/i.test(text);
    const size = isDouble ? Number(text) : BigInt(isUnsigned ? text.slice(0, -1) : text);
    const value = negative ? -size : size;
    const fits =
      typeof value === 'number'
        ? Number.isFinite(value)
        : value === (isUnsigned ? BigInt.asUintN(64, value) : BigInt.asIntN(64, value));
    if (!fits) this.fail('the number is out of range');
    this.index++;
    return isUnsigned ? new Box('uint', BigInt(value)) : value;
  }

  private call(name: string, target?: Expression): Call {
    this.expect('(');
    const start = this.next;
    const args: Expression[] = [];
    if (!this.accept(')')) {
      do args.push(this.expression());
      while (this.accept(','));
      this.expect(')');
    }
    const first = args[0]?.type;
    if (!target && name === 'has' && args.length === 1 && first !== 'select') this.fail('has() needs a field', start);
    if (target && BINDS.test(`${name}/${args.length}`) && first !== 'name')
      this.fail(`${name}() needs a variable`, start);
    return { type: 'call', name, target, args };
  }

  private entries(close: string, readKey?: () => Expression): Entry[] {
    const entries: Entry[] = [];
    if (this.next.text === ',' && this.tokens[this.index + 1]?.text === close) this.index++;
    while (this.next.text !== close) {
      const optional = this.accept('?');
      const key = readKey?.();
      if (key) this.expect(':');
      entries.push({ key, optional, value: this.expression() });
      if (!this.accept(',')) break;
    }
    this.expect(close);
    return entries;
  }
}
