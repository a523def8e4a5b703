import { inspect } from 'node:util';
import { masked } from '../analysis/changes/secrets';
import { SECRET, isKind } from '../core/identity';
import { formatField, isObject, valueAt, type FieldPath } from '../core/json';
import type { Manifest } from '../core/manifest';

export type Equals = (actual: unknown, expected: unknown) => boolean;

const show = (value: unknown): string => {
  const described = (value as { toAsymmetricMatcher?: () => string } | null | undefined)?.toAsymmetricMatcher?.();
  return value === undefined ? 'nothing' : (described ?? inspect(value, { depth: 3, breakLength: Infinity }));
};

/** A line for each field of `expected` that the object does not have. Maps may have more keys, lists no more items. */
export function mismatches({ id, body }: Manifest, expected: object, equals: Equals): string[] {
  const differing = (wanted: unknown, field: FieldPath): string[] => {
    const actual = valueAt(body, ...field);
    if (Array.isArray(wanted) && Array.isArray(actual) && wanted.length === actual.length) {
      return wanted.flatMap((item, index) => differing(item, [...field, index]));
    }
    if (isObject(wanted) && !('asymmetricMatch' in wanted) && isObject(actual)) {
      return Object.entries(wanted).flatMap(([key, item]) => differing(item, [...field, key]));
    }
    if (equals(actual, wanted)) return [];
    if (isKind(id, SECRET) && ['data', 'stringData'].includes(String(field[0])))
      return [`${formatField(field)} differs`];
    const withoutSecrets = masked(body, () => false);
    const shown = valueAt(withoutSecrets, ...field);
    return [`${formatField(field) || 'the object'}: expected ${show(wanted)}, found ${show(shown)}`];
  };
  return differing(expected, []);
}
