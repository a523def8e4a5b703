import { escapeLiteral } from '../../flux/substitution';
import type { ObjectId } from '../../core/identity';
import { isObject, type FieldPath, type JsonValue } from '../../core/json';
import type { ImageMarker } from '../../core/manifest';

// Marks travel inside strings, so they pass through any construct library. They start with a Unicode noncharacter.
export const MARK = '\uFDD0';
const IMAGE = `${MARK}image${MARK}`;
const DOLLAR = `${MARK}dollar${MARK}`;
const [OPEN, CLOSE] = [`${MARK}placeholder${MARK}`, `${MARK}end${MARK}`];
const PLACEHOLDER = new RegExp(`(${OPEN}.*?${CLOSE})`, 's');
const MARKED_IMAGE = new RegExp(`^${IMAGE}([^:]*):([^:]*):(name|tag|digest|):([^${MARK}]*)${MARK}$`);

export function markImage(initial: string, policy: ObjectId, part?: ImageMarker['part']): string {
  return `${IMAGE}${policy.namespace ?? ''}:${policy.name}:${part ?? ''}:${initial}${MARK}`;
}

export function holdsMarkedImage(text: string): boolean {
  return text.includes(IMAGE);
}

/** Takes a marked value apart. There is no result when other text was added to it. */
export function unmarkImage(text: string): { value: string; marker: Omit<ImageMarker, 'field'> } | undefined {
  const [, namespace = '', name = '', part, value] = MARKED_IMAGE.exec(text) ?? [];
  if (value === undefined) return undefined;
  return { value, marker: { namespace, name, ...(part && { part: part as ImageMarker['part'] }) } };
}

/**
 * Text that reaches the cluster exactly as it is, such as a script or a dashboard. Each `$` is doubled where Flux
 * substitutes variables, and left alone where it does not.
 */
export function literal(text: string): string {
  return text.replaceAll('$', DOLLAR);
}

/** Marks text as meant for Flux's substitution. */
export function markPlaceholder(text: string): string {
  return OPEN + unmarkPlaceholders(text) + CLOSE;
}

export function unmarkPlaceholders(text: string): string {
  return text.replaceAll(OPEN, '').replaceAll(CLOSE, '');
}

/** Replaces the pieces of a text that lie outside its placeholders. */
export function mapUnmarked(text: string, map: (piece: string) => string): string {
  return text
    .split(PLACEHOLDER)
    .map((piece, index) => (index % 2 === 0 ? map(piece) : piece))
    .join('');
}

export function holdsLiteral(text: string): boolean {
  return text.includes(DOLLAR);
}

/** Writes out the dollar signs of `literal()`, now that it is known whether Flux will substitute. */
export function settleLiterals<Value extends JsonValue>(value: Value, substituted: boolean): Value {
  const settle = (text: string): string =>
    unmarkPlaceholders(text).replaceAll(DOLLAR, () => (substituted ? escapeLiteral('$') : '$'));
  return mapStrings(value, settle, settle);
}

/** For text that Flux substitutes in twice: this is the inner escape, and the outer is still to be settled. */
export function doubleLiterals(text: string): string {
  return text.replaceAll(DOLLAR, DOLLAR + DOLLAR);
}

export function mapStrings<Value extends JsonValue>(
  root: Value,
  mapValue: (text: string, field: FieldPath) => string,
  mapKey: (key: string) => string = (key) => key,
): Value {
  const map = (value: JsonValue, field: FieldPath): JsonValue => {
    if (typeof value === 'string') return mapValue(value, field);
    if (Array.isArray(value)) return value.map((item, index) => map(item, [...field, index]));
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [mapKey(key), map(item, [...field, key])]));
  };
  return map(root, []) as Value;
}
