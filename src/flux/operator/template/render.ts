import { TemplateFailure, fail, inexact } from './faults';
import { call, isFunction, looksIntoText, reshapesText } from './functions';
import { MAX_DEPTH, parseTemplate, type Block, type Node, type Operand, type Pipeline } from './parse';
import { DERIVED, GIVEN, holdsSample } from './samples';
import { isTrue, print, sortedEntries, type Value } from './values';

// Loops in loops can take any time and space. See docs/limits.md.
const MAX_STEPS = 1_000_000;
const MAX_LENGTH = 16 * 1024 * 1024;

/** Whether a text holds a placeholder for something that only the cluster knows. */
export type IsOpaque = (text: string) => boolean;

/** Compiles a ResourceSet's template. Both steps throw a `TemplateFailure` or `Inexact`. */
export function compileTemplate(source: string, isOpaque: IsOpaque = () => false): (inputs: Value) => string {
  const nodes = parseTemplate(source, (name) => isFunction(name) || ['inputs', 'and', 'or'].includes(name));
  return (inputs) => new Run(inputs, isOpaque).list(nodes, null);
}

class Run {
  private readonly variables: [name: string, value: Value][] = [['$', null]];
  private steps = 0;

  constructor(
    private readonly inputs: Value,
    private readonly isOpaque: IsOpaque,
  ) {}

  list(nodes: readonly Node[], dot: Value): string {
    if (++this.steps > MAX_STEPS) inexact('too many steps');
    let text = '';
    for (const node of nodes) {
      if (typeof node === 'string') text += node;
      else if (node.type !== 'action') text += this.block(node, dot);
      else {
        const value = this.pipeline(node.pipeline, dot);
        if (node.pipeline.variables.length === 0) text += value === null ? '<no value>' : print(value);
      }
    }
    return bounded(text);
  }

  private block({ type, pipeline, body, otherwise }: Block, dot: Value): string {
    const { variables } = this;
    const outer = variables.length;
    const value = this.testable(this.pipeline(pipeline, dot));
    if (type === 'range' && typeof value === 'string') fail('A "range" goes over text.');
    if (type === 'range' && typeof value !== 'object') inexact('a "range" over a number');

    let text = '';
    if (!isTrue(value)) text = this.list(otherwise, dot);
    else if (type !== 'range') text = this.list(body, type === 'with' ? value : dot);
    else {
      for (const entry of value instanceof Map ? sortedEntries(value) : (value as Value[]).entries()) {
        variables.length = outer;
        // A single variable gets the item.
        pipeline.variables.forEach((name, at, all) => variables.push([name, entry[at + 2 - all.length]!]));
        text = bounded(text + this.list(body, entry[1]));
      }
    }
    variables.length = outer;
    return text;
  }

  private pipeline({ variables, assigns, commands }: Pipeline, dot: Value): Value {
    let piped: Value[] = [];
    for (const [head, ...operands] of commands) {
      if (head.type === 'function' && head.fields.length === 0) piped = [this.call(head.name, operands, piped, dot)];
      else if (operands.length + piped.length > 0) inexact('arguments for something that is no function');
      else piped = [this.operand(head, dot)];
    }
    const value = piped[0] as Value;
    for (const name of variables) {
      if (assigns) this.variable(name)[1] = value;
      else this.variables.push([name, value]);
    }
    return value;
  }

  private call(name: string, operands: readonly Operand[], piped: readonly Value[], dot: Value): Value {
    const count = operands.length + piped.length;
    if (name === 'inputs') return count === 0 ? this.inputs : fail('"inputs" takes no arguments.');
    if (name === 'and' || name === 'or') {
      let value: Value = count > 0 ? null : fail(`"${name}" has no arguments.`);
      for (const operand of operands) {
        value = this.testable(this.operand(operand, dot));
        if (isTrue(value) === (name === 'or')) return value;
      }
      return piped.length > 0 ? piped[0]! : value;
    }
    const args = [...operands.map((operand) => this.operand(operand, dot)), ...piped];
    if (reshapesText(name) && holdsSample(args.at(-1))) return DERIVED;
    if (looksIntoText(name)) for (const value of args.flat()) this.known(value);
    try {
      const result = call(name, args);
      if (['list', 'dict', 'set'].includes(name)) this.weigh(result);
      return typeof result === 'string' ? bounded(result) : result;
    } catch (error) {
      if (error instanceof TemplateFailure) fail(`"${name}" ${error.message}.`);
      throw error;
    }
  }

  private operand(operand: Operand, dot: Value): Value {
    let value = dot;
    if (operand.type === 'constant') value = operand.value;
    else if (operand.type === 'variable') value = this.variable(operand.name)[1];
    else if (operand.type === 'function') value = this.call(operand.name, [], [], dot);
    else if (operand.type === 'group') value = this.pipeline(operand.pipeline, dot);
    for (const field of operand.fields) {
      if (this.known(value) instanceof Map && (value as Map<string, Value>).has(field))
        value = (value as Map<string, Value>).get(field)!;
      else fail(`There is no "${field}" for ${['name' in operand ? operand.name : '', ...operand.fields].join('.')}.`);
    }
    return value;
  }

  /** A list that holds another twice can double in each step, and a map can be put into itself. */
  private weigh(value: Value, depth = 0): void {
    if (++this.steps > MAX_STEPS) inexact('too many steps');
    if (depth > MAX_DEPTH) inexact('a value with too many levels');
    if (typeof value === 'object') for (const item of value?.values() ?? []) this.weigh(item, depth + 1);
  }

  private variable(name: string): [string, Value] {
    return this.variables.findLast(([other]) => other === name) ?? fail(`The variable ${name} is not defined.`);
  }

  /** A value of which it is known whether it is empty. */
  private testable(value: Value): Value {
    return value === GIVEN ? value : this.known(value);
  }

  private known(value: Value): Value {
    return typeof value === 'string' && this.isOpaque(value) ? inexact('a value that only the cluster has') : value;
  }
}

const bounded = (text: string): string => (text.length > MAX_LENGTH ? inexact('too much output') : text);
