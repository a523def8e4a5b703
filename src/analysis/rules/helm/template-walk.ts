import { literalOf } from '../../../flux/go-template';
import { ANY, Cell, type Flow, type Key } from './flow';

/** An argument of a function, and its text if it is a string. */
interface Operand {
  readonly cell: Cell;
  readonly text?: string;
  readonly index?: number;
  /** The strings from which it is put together. */
  readonly pieces?: readonly string[];
}

/** A use of a named template. Where the name is computed, some `pieces` of it are known. */
export interface Call extends Omit<Operand, 'cell'> {
  readonly argument: Cell;
}

/** What the templates of a chart and its subcharts share. */
export interface Templates {
  readonly flow: Flow;
  /** The dot of a named template. */
  dotOf(name: string): Cell;
  readonly calls: Call[];
}

interface Scope {
  readonly dot: Cell;
  readonly variables: Map<string, Cell>;
}

const words = (list: string): ReadonlySet<string> => new Set(list.split(' '));
const TESTS = words('not empty all any kindIs kindOf typeIs typeIsLike typeOf');
const CHOICES = words('and or default coalesce ternary required unset');
const COPIES = words('deepCopy omit pick');
const RELISTS = words('concat compact uniq rest initial reverse without slice values');

/** Notes where one template file takes what it is given. The functions are Go's, Sprig's and Helm's. */
export class TemplateWalk {
  private readonly flow: Flow;
  private readonly scopes: Scope[];
  private tokens: string[] = [];

  constructor(
    private readonly templates: Templates,
    dot: Cell,
  ) {
    this.flow = templates.flow;
    this.scopes = [{ dot, variables: new Map([['$', dot]]) }];
  }

  step(action: readonly string[]): void {
    this.tokens = action.toReversed();
    const isElse = this.take('else');
    // What the `if` declared is still there in its `else`, but not its dot.
    const variables = (isElse && this.close()?.variables) || new Map<string, Cell>();
    const open = (dot: Cell) => void this.scopes.push({ dot, variables });
    const { dot } = this.scopes.at(-1)!;
    const keyword = this.tokens.at(-1);

    if (this.take('end')) this.close();
    else if (this.take('if') || this.take('with') || this.take('range')) {
      const value = this.declaration(variables, keyword === 'range');
      open(keyword === 'if' ? dot : value);
    } else if (this.take('define') || this.take('block') || this.take('template')) {
      const text = literalOf(this.tokens.pop()) ?? '';
      if (keyword !== 'define') this.templates.calls.push({ text, argument: this.pipeline().cell });
      if (keyword === 'template') return;
      variables.set('$', this.templates.dotOf(text));
      open(this.templates.dotOf(text));
    } else if (isElse) open(dot);
    else {
      const isPrinted = !this.declares();
      const value = this.declaration(this.scopes.at(-1)!.variables, false);
      if (isPrinted) this.flow.link(value, this.flow.used);
    }
  }

  private close(): Scope | undefined {
    return this.scopes.length > 1 ? this.scopes.pop() : undefined;
  }

  private take(token: string): boolean {
    return this.tokens.at(-1) === token && this.tokens.pop() !== undefined;
  }

  private declares(): boolean {
    return [':=', '=', ','].includes(this.tokens.at(-2) ?? '');
  }

  private variable(name: string): Cell | undefined {
    return this.scopes.findLast(({ variables }) => variables.has(name))?.variables.get(name);
  }

  /** A pipeline, with the variables that it sets. Of two, the first is a key or an index. */
  private declaration(variables: Map<string, Cell>, isRange: boolean): Cell {
    let [name, sign] = ['', ''];
    while (this.declares()) [name, sign] = [this.tokens.pop()!, this.tokens.pop()!];
    const { cell } = this.pipeline();
    const value = isRange ? this.flow.field(cell, ANY) : cell;
    if (sign === ':=') variables.set(name, this.flow.either([value]));
    if (sign === '=') this.flow.link(value, this.variable(name) ?? this.flow.used);
    return value;
  }

  private pipeline(): Operand {
    let result = this.command([]);
    while (this.take('|')) result = this.command([result]);
    return result;
  }

  private command(piped: readonly Operand[]): Operand {
    const name = /^[a-z_]\w*$/i.test(this.tokens.at(-1) ?? '') ? this.tokens.pop() : undefined;
    const operands: Operand[] = [];
    while (!/^[|)]/.test(this.tokens.at(-1) ?? '|')) operands.push(this.operand());
    operands.push(...piped);
    if (name === undefined && operands.length === 1) return operands[0]!;
    const pieces = /^(?:print|printf|cat)$/.test(name ?? '') ? operands.flatMap((each) => each.pieces ?? []) : [];
    return { cell: this.apply(name ?? 'a method', operands), pieces };
  }

  private operand(): Operand {
    const token = this.tokens.pop()!;
    const select = (cell: Cell, chain: string) => this.flow.field(cell, ...chain.split('.').slice(1).filter(Boolean));
    if (token === '(') {
      const isDeclaration = this.declares();
      const inner = isDeclaration ? { cell: this.declaration(this.scopes.at(-1)!.variables, false) } : this.pipeline();
      const closing = this.tokens.pop() ?? ')';
      return closing === ')' ? inner : { cell: select(inner.cell, closing) };
    }
    if (token.endsWith('.Template.BasePath')) return { cell: new Cell(), pieces: ['templates/'] };
    if (token.startsWith('.')) return { cell: select(this.scopes.at(-1)!.dot, token) };
    if (token.startsWith('$')) return { cell: select(this.variable(token.split('.')[0]!) ?? new Cell(), token) };
    const text = literalOf(token);
    return {
      cell: new Cell(),
      text,
      index: /^\d+$/.test(token) ? Number(token) : undefined,
      pieces: text?.split(/%[-+#\d.]*[a-z]/i),
    };
  }

  private apply(spelling: string, operands: readonly Operand[]): Cell {
    const { flow } = this;
    const name = spelling.replace(/^must(.)/, (_, first: string) => first.toLowerCase());
    const cells = operands.map(({ cell }) => cell);
    const keys = operands.map(({ text, index }): Key => text ?? index ?? ANY);
    const [first = new Cell(), second = new Cell(), third = new Cell()] = cells;
    const listOf = (items: readonly Cell[]) => flow.collection(items.map((item) => [ANY, item]));
    // Some functions look at an entry, and only tell something about it.
    const resultOf = (entry: Cell) => (/^(?:hasKey|len|keys)$/.test(name) ? new Cell() : entry);
    const changed = (source: Cell) => (flow.change(first, source), flow.either([first, source]));

    if (TESTS.has(name)) return new Cell();
    if (CHOICES.has(name)) return flow.either(cells);
    if (COPIES.has(name)) return flow.either(cells, 'copy');
    if (RELISTS.has(name)) return listOf([flow.field(flow.either(cells), ANY)]);
    switch (name) {
      case 'index':
      case 'get':
      case 'hasKey':
        return resultOf(flow.field(first, ...keys.slice(1)));
      case 'dig':
        return flow.either([flow.field(cells.at(-1) ?? first, ...keys.slice(0, -2)), ...cells.slice(-2, -1)]);
      case 'pluck':
        return listOf(cells.slice(1).map((map) => flow.field(map, keys[0]!)));
      case 'first':
      case 'last':
      case 'len':
      case 'keys':
        return resultOf(flow.field(flow.either(cells), ANY));
      case 'list':
      case 'tuple':
        return flow.collection([...cells.entries()]);
      case 'append':
      case 'prepend':
      case 'push':
        return listOf([flow.field(first, ANY), second]);
      case 'dict':
        return flow.collection(cells.flatMap((cell, at) => (at % 2 === 1 ? [[keys[at - 1]!, cell] as const] : [])));
      case 'set':
        return changed(flow.collection([[keys[1] ?? ANY, third]]));
      case 'merge':
      case 'mergeOverwrite':
        return changed(flow.either(cells.slice(1)));
      case 'include':
        this.templates.calls.push({ ...operands[0], argument: second });
        return new Cell();
      default:
        // What `tpl` reads of its second argument is up to the first: see `mentionsOf`.
        for (const cell of name === 'tpl' ? [first] : cells) flow.link(cell, flow.used);
        return new Cell();
    }
  }
}
