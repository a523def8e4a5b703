import { escapeInvisible, literal } from '../../import/text';
import { groupBy } from '../../../core/object-set';
import type { Remarks } from '../comments';
import type { Slot } from './slots';

/** A name that a module exports. A `module` that starts with `./` is a path below the project. */
export interface Export {
  readonly module: string;
  readonly name: string;
}

export const own = (name: string): Export => ({ module: 'fluxcdk', name });

export interface Entry extends Partial<Remarks> {
  /** A list's items have none, and neither has a spread. */
  readonly key?: string;
  readonly value: Expression;
}

/** Code that is not yet text. Values from YAML can enter it only as `scalar`s, keys and comments. */
export type Expression = {
  /** Its TypeScript type, where that is short. */
  readonly type?: string;
} & (
  | { readonly is: 'scalar'; readonly value: string | number | bigint | boolean | null }
  | { readonly is: 'list'; readonly entries: readonly Entry[] }
  | { readonly is: 'map'; readonly entries: readonly Entry[]; readonly isDictionary?: boolean; readonly isWhole?: true }
  /** Without arguments it is the export itself. */
  | { readonly is: 'call'; readonly callee: Export; readonly args?: readonly Expression[] }
  | {
      readonly is: 'link';
      readonly target: Slot;
      readonly plain: Expression;
      readonly fields?: Expression;
      readonly needsRef: boolean;
      /** It stands for the construct's name. */
      readonly isName?: boolean;
    }
  | { readonly is: 'constant'; readonly name: string }
  /** Texts with the cluster's name between them. */
  | { readonly is: 'template'; readonly parts: readonly string[] }
  | {
      readonly is: 'setting';
      readonly name: string;
      readonly spreads?: Expression['is'];
      readonly otherwise?: Expression;
    }
);

export interface Scope {
  /** Imports a name, and gives what it is called in this file. */
  use(name: Export): string;
  variableOf(slot: Slot): string;
  clusterName(): string;
}

export const text = (value: string): Expression => ({ is: 'scalar', value, type: 'string' });

export const list = (items: Expression[]): Expression => ({ is: 'list', entries: items.map((value) => ({ value })) });

/** An entry for each key that has a value. */
export function fields(values: Readonly<Record<string, Expression | undefined>>): Entry[] {
  return Object.entries(values).flatMap(([key, value]) => (value ? { key, value } : []));
}

export const entriesOf = (expression: Expression | undefined): readonly Entry[] =>
  expression && 'entries' in expression ? expression.entries : [];

/** An expression, and all that is in its maps and lists. */
export const nodesIn = (node: Expression): Expression[] => [
  node,
  ...entriesOf(node).flatMap(({ value }) => nodesIn(value)),
];

export function mapValues(node: Expression, change: (value: Expression, key?: string) => Expression): Expression {
  if (!('entries' in node)) return node;
  return { ...node, entries: node.entries.map((entry) => ({ ...entry, value: change(entry.value, entry.key) })) };
}

export function mapOf(entries: readonly (Entry | undefined)[]): Extract<Expression, { is: 'map' }> {
  return { is: 'map', entries: entries.filter((entry) => entry !== undefined) };
}

/** An entry that holds a map, unless that would be empty. */
export function named(key: string, entries: readonly (Entry | undefined)[]): Entry | undefined {
  return entries.some(Boolean) ? { key, value: mapOf(entries) } : undefined;
}

export function at(expression: Expression | undefined, ...[key, ...rest]: readonly string[]): Entry | undefined {
  const entry = entriesOf(expression).find((each) => each.key === key);
  return rest.length > 0 ? at(entry?.value, ...rest) : entry;
}

export function omit(expression: Expression | undefined, ...keys: readonly string[]): Entry[] {
  return entriesOf(expression).filter(({ key = '' }) => !keys.includes(key));
}

export function remarksIn(expression: Expression | undefined): string[] {
  return entriesOf(expression).flatMap(({ before = [], inline = [], value }) =>
    [before, inline, remarksIn(value)].flat(),
  );
}

export const hasRemarks = ({ before, inline }: Entry): boolean => Boolean(before?.length || inline);

export function isEmpty(expression: Expression): boolean {
  return 'entries' in expression && expression.entries.length === 0;
}

/** Whether it is the same wherever it is written. */
export const isConstant = (value: Expression | undefined): boolean =>
  value !== undefined && nodesIn(value).every((node) => node.is === 'scalar' || 'entries' in node);

/** The items that have the most usual of the constants, if that is more than one. */
export function mostUsual<Item>(items: readonly Item[], valueOf: (item: Item) => Expression | undefined): Item[] {
  const groups = groupBy(
    items.filter((item) => isConstant(valueOf(item))),
    (item) => fingerprint(valueOf(item)),
  );
  const [most = []] = [...groups.values()].sort((a, b) => b.length - a.length);
  return most.length > 1 ? most : [];
}

export function print(expression: Expression, scope: Scope): string {
  switch (expression.is) {
    case 'scalar':
      return printScalar(expression.value);
    case 'list':
      return `[${printEntries(expression.entries, scope, false)}]`;
    case 'map':
      return `{${printEntries(expression.entries, scope, isTall(expression))}}`;
    case 'call':
      if (!expression.args) return scope.use(expression.callee);
      return `${scope.use(expression.callee)}(${expression.args.map((arg) => print(arg, scope)).join(', ')})`;
    case 'setting':
      if (expression.spreads === 'list') return `...(props.${expression.name} ?? [])`;
      return `${expression.spreads ? '...' : ''}props.${expression.name}${expression.otherwise ? ` ?? ${print(expression.otherwise, scope)}` : ''}`;
    case 'constant':
      return expression.name;
    case 'template':
      if (expression.parts.length === 2 && expression.parts.join('') === '') return scope.clusterName();
      return `\`${expression.parts.map(templateText).join(`\${${scope.clusterName()}}`)}\``;
    case 'link': {
      const { target, fields, needsRef } = expression;
      if (expression.isName) return `${scope.variableOf(target)}.name`;
      const args = [scope.variableOf(target), ...(fields ? [print(fields, scope)] : [])];
      return fields || needsRef ? `${scope.use(own('ref'))}(${args.join(', ')})` : args.join();
    }
  }
}

/** Prettier keeps a map open that starts with a line break, which suits all but small ones. */
export const isTall = (value: Expression): boolean => nodesIn(value).filter((node) => !('entries' in node)).length > 3;

function printEntries(entries: readonly Entry[], scope: Scope, tall: boolean): string {
  const lines = entries.map(({ key, value, before = [], inline }) => {
    const code = print(value, scope);
    const pair =
      key === undefined || (key === code && value.is !== 'scalar' && !code.includes('.'))
        ? code
        : `${printKey(key)}: ${code}`;
    const trails = inline !== undefined && !('entries' in value) && !code.includes('\n');
    const above = printComments(inline !== undefined && !trails ? [...before, inline] : before);
    return `${above}${pair},${trails ? ` ${printComments([inline]).trimEnd()}` : ''}`;
  });
  return tall || entries.some(hasRemarks) ? `\n${lines.join('\n')}\n` : lines.join(' ');
}

function printKey(key: string): string {
  // Written plainly, this key would set the prototype.
  if (key === '__proto__') return `[${literal(key)}]`;
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : literal(key);
}

function printScalar(value: string | number | bigint | boolean | null): string {
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value !== 'string' || !value.trimEnd().includes('\n')) return literal(value);
  return `\`${templateText(value)}\``;
}

function templateText(value: string): string {
  // Editors strip spaces at the end of a line.
  const escaped = value.replace(/\\|`|\$(?=\{|$)/g, '\\$&').replace(/ (?=\n)/g, '\\x20');
  return escapeInvisible(escaped.replaceAll('\t', '\\t'));
}

/** Line comments, none of which a compiler, a formatter or a linter takes for an order. */
export function printComments(comments: readonly string[]): string {
  const lines = comments.flatMap((comment) => comment.split('\n'));
  const inert = (line: string): string =>
    escapeInvisible(line.replaceAll('\t', '  '))
      .replace(/@(?=ts-|jsx)/g, '@ ')
      .replace(/^\s*(?=prettier-|eslint|oxlint|[#@]\s*source)/, '- ');
  return lines.map((line) => `${`// ${inert(line)}`.trimEnd()}\n`).join('');
}

/** Equal for expressions that give the same value, whatever their comments. */
export function fingerprint(expression: Expression | undefined): string {
  if (!expression) return '';
  if (expression.is === 'link') return `<${expression.target.serial}>${fingerprint(expression.fields)}`;
  if (expression.is === 'call') return `${expression.callee.name}(${expression.args?.map(fingerprint).join()})`;
  if ('name' in expression) return `${expression.is} ${expression.name}`;
  if (expression.is === 'template') return JSON.stringify(expression);
  if (expression.is === 'scalar')
    return typeof expression.value === 'string' ? JSON.stringify(expression.value) : String(expression.value);
  const parts = expression.entries.map(({ key, value }) => `${JSON.stringify(key ?? '')}:${fingerprint(value)}`);
  return expression.is === 'map' ? `{${parts.sort().join()}}` : `[${parts.join()}]`;
}

/** The same with the references that `isCut` picks written out. */
export function unlink(expression: Expression, isCut: (target: Slot) => boolean): Expression {
  if (expression.is === 'link') return isCut(expression.target) ? expression.plain : expression;
  return mapValues(expression, (value) => unlink(value, isCut));
}

export const linksIn = (value: Expression): Slot[] =>
  nodesIn(value).flatMap((node) => (node.is === 'link' ? node.target : []));
