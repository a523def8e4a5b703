import { isObject } from '../../core/json';
import { joinWords } from '../../core/text';
import { isOpaque } from '../opaque';
import { didYouMean } from '../suggest';
import { quote, type Field } from './field';

/** Reports what is wrong with a field that is present. */
export type Check = (field: Field) => void;

/** What a text fails to be, as `must …`; nothing if it is fine. */
export type TextRule = (text: string) => string | undefined;

export function all(...checks: Check[]): Check {
  return (field) => {
    for (const check of checks) check(field);
  };
}

/** Checks the fields that a map has, then the map as a whole. */
export function fields(checks: Readonly<Record<string, Check>>, ...whole: Check[]): Check {
  const byName = new Map(Object.entries(checks));
  return (field) => {
    const { value } = field;
    if (!isObject(value)) return;
    for (const key in value) if (value[key] !== null) byName.get(key)?.(field.at(key));
    for (const check of whole) check(field);
  };
}

/** Checks each item of a list. */
export function each(...checks: Check[]): Check {
  const check = all(...checks);
  return (field) => field.items().forEach((item) => check(item.orEmpty()));
}

/** Checks each value of a map. */
export function values(check: Check): Check {
  return (field) => field.entries().forEach((entry) => check(entry));
}

export function keys(rule: TextRule): Check {
  return (field) => {
    if (!isObject(field.value)) return;
    for (const key in field.value) {
      const requirement = rule(key);
      if (requirement) field.at(key).refuse(`has an invalid key: it ${requirement}`);
    }
  };
}

/** An empty string passes, as unset. */
export function text(rule: TextRule): Check {
  return (field) => {
    const requirement = field.text === undefined ? undefined : rule(field.text);
    if (requirement) field.invalid(requirement);
  };
}

export function needs(...names: string[]): Check {
  return (field) => {
    for (const name of names) {
      const child = field.at(name);
      if (child.isEmpty) child.missing();
    }
  };
}

export function oneOf(...allowed: string[]): Check {
  return (field) => {
    if (field.text === undefined || allowed.includes(field.text)) return;
    field.invalid(`must be ${joinWords(allowed.map(quote), 'or')}`, didYouMean(field.text, allowed));
  };
}

export function between(minimum: number, maximum: number): Check {
  return (field) => {
    const { number } = field;
    if (number === undefined || (number >= minimum && number <= maximum)) return;
    field.invalid(maximum === Infinity ? `must be at least ${minimum}` : `must be between ${minimum} and ${maximum}`);
  };
}

export const notNegative = between(0, Infinity);
export const positive = between(1, Infinity);

/** For a number whose 0 stands for unset. */
export function unlessZero(check: Check): Check {
  return (field) => {
    if (field.value !== 0) check(field);
  };
}

export function atMostOne(...names: string[]): Check {
  return (field) => {
    const [first, second] = names.map((name) => field.at(name)).filter((child) => !child.isEmpty);
    if (first && second) second.refuse(`cannot be set together with ${first.step}`);
  };
}

export function someOf(...names: string[]): Check {
  return (field) => {
    if (names.every((name) => field.at(name).isEmpty))
      field.report('missing-field', `needs one of ${joinWords(names, 'or')}`);
  };
}

export function exactlyOne(...names: string[]): Check {
  return all(someOf(...names), atMostOne(...names));
}

/** Reports each of these fields that repeats an earlier one. */
export function distinct(candidates: readonly Field[], keyOf = (field: Field) => field.text): void {
  if (candidates.length < 2) return;
  const seen = new Map<string, Field>();
  for (const field of candidates) {
    const key = keyOf(field);
    if (key === undefined || isOpaque(key)) continue;
    const earlier = seen.get(key);
    if (earlier) field.refuse(`repeats ${quote(key)} from ${earlier.name}`);
    else seen.set(key, field);
  }
}

/** No two items of a list have the same value in this field. */
export function uniqueBy(name: string): Check {
  return (field) => distinct(field.items().map((item) => item.at(name)));
}

/** No two items of a list are the same text or number. */
export const uniqueItems: Check = (list) => distinct(list.items(), (item) => item.text ?? item.number?.toString());

/** An object that needs a `spec`. */
export const withSpec = (spec: Check, ...whole: Check[]): Check => fields({ spec }, needs('spec'), ...whole);
