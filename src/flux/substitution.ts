import { applyOperator } from './substitution-operators';
import { expressionAt, parseTemplate, type Expression, type Part } from './substitution-parse';

/** The label or annotation that keeps Flux from substituting in an object, when its value is `disabled`. */
export const SUBSTITUTE_KEY = 'kustomize.toolkit.fluxcd.io/substitute';

export function isVariableName(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name);
}

/** Whether substitution would change the text, or fail on it. */
export function isTemplate(text: string): boolean {
  return text.includes('${') || text.includes('$$');
}

/** Text that substitution turns back into `text`, also when a variable is joined to it. */
export function escapeLiteral(text: string): string {
  // A lone `$`, as in `$HOME`, means nothing to Flux, and reads better as it is.
  return text.replace(/\$\$+|\$(?=\{|$)/g, (run) => run + run);
}

/** An expression, a run of `$$`, or the `$` of a `${` that Flux cannot parse. */
export interface Dollars {
  readonly start: number;
  readonly end: number;
  readonly expression?: Expression;
}

/** All that substitution would change in a text, or fail on. */
export function* dollarsIn(text: string): Iterable<Dollars> {
  const next = /(?:\$\$)+|\$(?=\{)/g;
  for (let match = next.exec(text); match; match = next.exec(text)) {
    const expression = match[0] === '$' ? expressionAt(text, match.index) : undefined;
    next.lastIndex = match.index + (expression?.text ?? match[0]).length;
    yield { start: match.index, end: next.lastIndex, expression };
  }
}

/** The names of the variables in a text, each once. */
export function variablesUsed(text: string): string[] {
  if (!text.includes('${')) return [];
  const expressions = [...dollarsIn(text)].flatMap(({ expression }) => expression ?? []);
  return [...new Set(expressionsOf(expressions).map(({ name }) => name))];
}

/** Every expression, the nested ones too. */
export function expressionsOf(parts: readonly Part[]): Expression[] {
  return parts.flatMap((part) => (typeof part === 'string' ? [] : [part, ...expressionsOf(part.operands)]));
}

export function evaluate(part: Part, valueOf: (name: string) => string): string {
  if (typeof part === 'string') return part;
  const operands = part.operands.map((operand) => evaluate(operand, valueOf));
  return applyOperator(part.operator, valueOf(part.name), operands);
}

/** What `flux envsubst` makes of a text. An unset variable is an empty one. Throws `SubstitutionSyntaxError`. */
export function substitute(text: string, valueOf: (name: string) => string): string {
  return parseTemplate(text)
    .map((part) => evaluate(part, valueOf))
    .join('');
}
