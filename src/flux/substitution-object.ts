import { setKey, stringAt, type FieldPath, type JsonObject, type JsonValue } from '../core/json';
import { SUBSTITUTE_KEY, evaluate, expressionsOf, isTemplate } from './substitution';
import { SubstitutionSyntaxError, parseTemplate, type Expression, type Part } from './substitution-parse';
import { substituteScalar, type Position } from './substitution-scalar';
import type { Variables } from './substitution-variables';

/** What substitution does to one string. */
export type Outcome =
  /** `intended` is the text with its variables filled in, and `value` is what Flux then reads. */
  | { readonly type: 'done'; readonly intended: string; readonly value: JsonValue }
  /** `value` keeps the placeholders whose values are not known. */
  | { readonly type: 'unknown'; readonly value: string }
  | { readonly type: 'bad-syntax'; readonly offset: number }
  | { readonly type: 'bad-yaml' };

/** A key or a value that holds `${` or `$$`. */
export interface Site {
  /** The path in the object as written. */
  readonly field: FieldPath;
  readonly position: Position;
  readonly text: string;
  readonly expressions: readonly Expression[];
  readonly outcome: Outcome;
}

export interface Substituted {
  /** It shares all that did not change. */
  readonly body: JsonObject;
  readonly sites: readonly Site[];
  /** Paths in the new body. A string on which Flux would fail is among them, left as it was. */
  readonly unknown: readonly FieldPath[];
}

type Result = Pick<Site, 'expressions' | 'outcome'>;

/** The objects of a layer repeat the same few strings. */
const resultsByLayer = new WeakMap<Variables, Map<string, Result>>();

export function isSubstitutionDisabled(body: JsonObject): boolean {
  return ['labels', 'annotations'].some((map) => stringAt(body, 'metadata', map, SUBSTITUTE_KEY) === 'disabled');
}

export function substituteObject(body: JsonObject, variables: Variables): Substituted {
  const results = resultsByLayer.get(variables) ?? new Map<string, Result>();
  resultsByLayer.set(variables, results);
  const sites: Site[] = [];
  const unknown: FieldPath[] = [];
  const result = mapTemplates(body, (text, position, field, newField) => {
    const key = `${position} ${text}`;
    const known = results.get(key) ?? substituteText(text, position, variables);
    results.set(key, known);
    const site = { field, position, text, expressions: known.expressions, outcome: known.outcome };
    const value = 'value' in site.outcome ? site.outcome.value : text;
    sites.push(site);
    if (site.outcome.type !== 'done') unknown.push(position === 'key' ? newField.with(-1, value as string) : newField);
    return value;
  });
  return { body: result, sites, unknown };
}

function substituteText(text: string, position: Position, variables: Variables): Result {
  let parts: Part[];
  try {
    parts = parseTemplate(text);
  } catch (error) {
    if (!(error instanceof SubstitutionSyntaxError)) throw error;
    return { expressions: [], outcome: { type: 'bad-syntax', offset: error.offset } };
  }
  const { defined, open, inherited, runs } = variables;
  const valueOf = (name: string): string => defined.get(name)?.value ?? '';
  const isKnown = ({ name }: Expression): boolean =>
    !inherited.has(name) && (defined.has(name) ? defined.get(name)?.value !== undefined : !open);
  const fill = (part: Part): string =>
    typeof part === 'string' || expressionsOf([part]).every(isKnown) ? evaluate(part, valueOf) : part.text;

  const expressions = expressionsOf(parts);
  const intended = parts.map(fill).join('');
  if (runs === 'maybe' || !expressions.every(isKnown))
    return { expressions, outcome: { type: 'unknown', value: intended } };
  const value = substituteScalar(text, position, valueOf);
  return { expressions, outcome: value === undefined ? { type: 'bad-yaml' } : { type: 'done', intended, value } };
}

type Change = (text: string, position: Position, field: FieldPath, newField: FieldPath) => JsonValue;

/** Replaces the keys and values that hold `${` or `$$`, copying only what is around them. A key must stay a string. */
export function mapTemplates(body: JsonObject, change: Change): JsonObject {
  const field: (string | number)[] = [];
  const newField: (string | number)[] = [];
  const below = (step: string | number, newStep: string | number, value: JsonValue): JsonValue => {
    if (typeof value !== 'object' && !(typeof value === 'string' && isTemplate(value))) return value;
    field.push(step);
    newField.push(newStep);
    const result =
      typeof value === 'string'
        ? change(value, typeof step === 'number' ? 'item' : 'value', [...field], [...newField])
        : visit(value);
    field.pop();
    newField.pop();
    return result;
  };
  const visit = (value: JsonObject | JsonValue[] | null): JsonValue => {
    if (value === null) return value;
    if (Array.isArray(value)) {
      const items = value.map((item, index) => below(index, index, item));
      return items.every((item, index) => item === value[index]) ? value : items;
    }
    const keys = Object.keys(value);
    let map: JsonObject | undefined;
    for (const key of keys) {
      const newKey = isTemplate(key) ? (change(key, 'key', [...field, key], [...newField, key]) as string) : key;
      const item = below(key, newKey, value[key] as JsonValue);
      if (!map && (newKey !== key || item !== value[key])) {
        map = {};
        for (const earlier of keys.slice(0, keys.indexOf(key))) setKey(map, earlier, value[earlier] as JsonValue);
      }
      if (map) setKey(map, newKey, item);
    }
    return map ?? value;
  };
  return visit(body) as JsonObject;
}
