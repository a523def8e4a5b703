// Go's template syntax between `<<` and `>>`: https://pkg.go.dev/text/template
import { scannerFor } from '../../go-template';
import { fail, inexact } from './faults';
import type { Value } from './values';

export type Operand = { readonly fields: readonly string[] } & (
  | { readonly type: 'constant'; readonly value: Value }
  | { readonly type: 'variable' | 'function'; readonly name: string }
  | { readonly type: 'dot' }
  | { readonly type: 'group'; readonly pipeline: Pipeline }
);

export interface Pipeline {
  readonly variables: readonly string[];
  /** `=` rather than `:=`. */
  readonly assigns: boolean;
  readonly commands: readonly (readonly [Operand, ...Operand[]])[];
}

export interface Block {
  readonly type: 'if' | 'with' | 'range';
  readonly pipeline: Pipeline;
  readonly body: readonly Node[];
  readonly otherwise: readonly Node[];
}

export type Node = string | Block | { readonly type: 'action'; readonly pipeline: Pipeline };

const FIELDS = String.raw`(?:\.[A-Za-z_]\w*)`;
const OPERAND = new RegExp(
  String.raw`^(?:".*"|\x60.*\x60|-?\d+|(?:\$\w*|[A-Za-z_]\w*|\))${FIELDS}*|${FIELDS}+|\.)$`,
  's',
);
const MARK = /^(?::=|[=|(,])$/;
const SPACE = ' \t\r\n';
const WORDS: Readonly<Record<string, Value>> = { true: true, false: false };
export const MAX_DEPTH = 100;

const actionsIn = scannerFor('<<', '>>');

/** Text as it is printed, and each action as its tokens. */
function scan(source: string): (string | string[])[] {
  const pieces: (string | string[])[] = [];
  let at = 0;
  for (const { start, end, tokens, offsets, isComment, isClosed, trims } of actionsIn(source)) {
    if (!source.includes('>>', start))
      fail('A "<<" opens an action that no ">>" closes. As text, write it << "<<" >>.');
    // An operand has to be followed by a space, a mark or the end of the action.
    const endsAt = (index: number): boolean => /^(?:[ \t\r\n|),]|>>|:=)/.test(source.slice(index, index + 2));
    const isKnown = (token: string, i: number) =>
      MARK.test(token) || (OPERAND.test(token) && endsAt(offsets[i]! + token.length));
    const isRead = isComment
      ? /\*\/(?:[ \t\r\n]-)?>>$/.test(source.slice(start, end)) && tokens.length === 0
      : tokens.every(isKnown);
    if (!isClosed || !isRead) inexact('syntax that is not supported');
    pieces.push(source.slice(at, Math.max(at, trims[0] ? skipSpace(source, start - 1, -1) + 1 : start)));
    if (!isComment) pieces.push([...tokens]);
    at = trims[1] ? skipSpace(source, end, 1) : end;
  }
  return [...pieces, source.slice(at)];
}

function skipSpace(source: string, from: number, step: 1 | -1): number {
  let at = from;
  while (SPACE.includes(source[at] ?? '.')) at += step;
  return at;
}

/** @param isFunction Go refuses a function that it lacks even where it is never called. */
export function parseTemplate(source: string, isFunction: (name: string) => boolean): Node[] {
  const pieces = scan(source).reverse();
  const scope = ['$'];
  let depth = 0;
  const deeper = <T>(parse: () => T): T => {
    if (++depth > MAX_DEPTH) inexact('too many levels');
    const result = parse();
    depth--;
    return result;
  };

  /** The nodes up to an `else`, an `end` or the end of the text, and the tokens of that action. */
  function list(): [Node[], string[] | undefined] {
    const nodes: Node[] = [];
    for (let piece = pieces.pop(); piece !== undefined; piece = pieces.pop()) {
      if (typeof piece === 'string') nodes.push(piece);
      else if (piece[0] === 'end' || piece[0] === 'else') return [nodes, piece];
      else if (['if', 'with', 'range'].includes(piece[0] ?? '')) nodes.push(deeper(() => block(piece)));
      else nodes.push({ type: 'action', pipeline: whole(piece) });
    }
    return [nodes, undefined];
  }

  function block([keyword, ...tokens]: string[]): Block {
    const type = keyword as Block['type'];
    const outer = scope.length;
    const pipeline = whole(tokens, type === 'range');
    let [body, close] = list();
    let otherwise: Node[] = [];
    if (close?.[0] === 'else' && close[1] === type && type !== 'range') {
      const chained = close.slice(1);
      [otherwise, close] = [[deeper(() => block(chained))], ['end']];
    } else if (close?.join() === 'else') [otherwise, close] = list();
    if (!close) fail(`A "${type}" has no "end".`);
    if (close.join() !== 'end') inexact(`a misplaced "${close[0]}"`);
    scope.length = outer;
    return { type, pipeline, body, otherwise };
  }

  function whole(tokens: string[], isRange = false): Pipeline {
    const count = isRange && tokens[1] === ',' ? 3 : 1;
    const declares = tokens[count] === ':=' || tokens[count] === '=';
    const head = declares ? tokens.splice(0, count + 1) : [];
    const variables = head.filter((_, index) => index % 2 === 0);
    const assigns = head.at(-1) === '=';
    if (variables.some((name) => !/^\$\w*$/.test(name)) || (assigns && isRange)) inexact('such a declaration');
    scope.push(...variables);
    const commands = commandsOf(tokens);
    return tokens.length === 0 ? { variables, assigns, commands } : inexact('a ")" too many');
  }

  function commandsOf(tokens: string[]): Pipeline['commands'] {
    const commands: [Operand, ...Operand[]][] = [[operand(tokens)]];
    while (tokens.length > 0 && !tokens[0]!.startsWith(')')) {
      if (tokens[0] === '|' && tokens.shift()) commands.push([operand(tokens)]);
      else commands.at(-1)!.push(operand(tokens));
    }
    return commands;
  }

  function operand(tokens: string[]): Operand {
    const token = tokens.shift() ?? inexact('an action that ends early');
    const constant = constantOf(token);
    if (constant !== undefined) return { type: 'constant', value: constant, fields: [] };
    if (token === '(') {
      const pipeline = { variables: [], assigns: false, commands: deeper(() => commandsOf(tokens)) };
      const [, ...fields] = (tokens.shift() ?? fail('A "(" is not closed.')).split('.');
      return { type: 'group', pipeline, fields };
    }
    const [name = '', ...fields] = token === '.' ? [] : token.split('.');
    if (name === '') return { type: 'dot', fields };
    if (!name.startsWith('$'))
      return isFunction(name) ? { type: 'function', name, fields } : inexact(`"${name}", which is not supported`);
    return scope.includes(name) ? { type: 'variable', name, fields } : fail(`The variable ${name} is not defined.`);
  }

  const [nodes, stray] = list();
  return stray ? fail(`An "${stray[0]}" belongs to no "if", "with" or "range".`) : nodes;
}

function constantOf(token: string): Value | undefined {
  if (Object.hasOwn(WORDS, token)) return WORDS[token];
  if (token.startsWith('`')) return token.slice(1, -1).replaceAll('\r', '');
  if (/^-?\d/.test(token)) return /^(?:0|-?[1-9]\d{0,14})$/.test(token) ? Number(token) : inexact('such a number');
  if (!token.startsWith('"')) return undefined;
  const escapes: Record<string, string> = { n: '\n', r: '\r', t: '\t', '"': '"', '\\': '\\' };
  return token.slice(1, -1).replace(/\\(.)/g, (_, char: string) => escapes[char] ?? inexact('such an escape'));
}
