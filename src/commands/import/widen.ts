import { formatKind } from '../../core/identity';
import { jsonEquals, type JsonValue } from '../../core/json';
import type { KindDefinition, Schema, VersionDefinition } from '../../core/kind';
import { groupBy } from '../../core/object-set';
import { once } from '../../core/stored-kind';

/** What describes a field, and so need not agree. */
const NOTES = new Set(['description', 'default']);
const OPENINGS = ['nullable', 'x-kubernetes-preserve-unknown-fields'] as const;

/** A schema that takes whatever one of the two takes. */
function either(a: Schema, b: Schema): Schema {
  if (a.type !== b.type) return { description: a.description, 'x-kubernetes-preserve-unknown-fields': true };
  const agreed = Object.entries(a).filter(
    ([key, value]) => NOTES.has(key) || jsonEquals(value as JsonValue, b[key as keyof Schema] as JsonValue),
  );
  const both = (ours?: Schema, theirs?: Schema): Schema => (ours && theirs ? either(ours, theirs) : (ours ?? theirs)!);
  const [fields, others] = [a, b].map(({ properties = {} }) => new Map(Object.entries(properties)));
  const keys = [...new Set([...fields!.keys(), ...others!.keys()])];
  const values = [a, b].map(({ additionalProperties: each }) => (each === true ? {} : each || undefined));
  return {
    ...Object.fromEntries(agreed),
    ...Object.fromEntries(OPENINGS.flatMap((key) => (a[key] || b[key] ? [[key, true]] : []))),
    ...(keys.length > 0 && {
      properties: Object.fromEntries(keys.map((key) => [key, both(fields!.get(key), others!.get(key))])),
    }),
    ...((a.items ?? b.items) && { items: both(a.items, b.items) }),
    ...(values.some(Boolean) && { additionalProperties: both(...values) }),
    ...(a.required && b.required && { required: a.required.filter((key) => b.required!.includes(key)) }),
    ...(a.enum && b.enum && { enum: [...new Set([...a.enum, ...b.enum])] }),
  };
}

/**
 * The kinds of a chart's versions as one, so that one class serves every cluster. The first definition of a kind decides
 * which API version has the plain name.
 */
export function widenKinds(kinds: readonly KindDefinition[]): KindDefinition[] {
  return [...groupBy(kinds, formatKind).values()].map((same) => {
    const [first] = same;
    const served = groupBy(
      same.flatMap(({ versions }) => versions),
      ({ name }) => name,
    );
    const versions = [...served.values()].map((all): VersionDefinition => {
      const { storage, ...version } = all[0];
      const schema = once(() => all.map((each) => each.schema()).reduce(either));
      return { ...version, ...(storage && first.versions.includes(all[0]) && { storage }), schema };
    });
    return same.length === 1 ? first : { ...first, versions };
  });
}
