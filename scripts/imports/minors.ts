import { isObject, jsonEquals, type FieldPath, type JsonValue } from '../../src/core/json';
import { isKind } from '../../src/core/identity';
import type { KindDefinition, Schema } from '../../src/core/kind';
import { once } from '../../src/core/stored-kind';
import type { Difference } from '../../src/kubernetes/schema-difference';
import { sortedRecord } from '../../src/repository/state-file';

/** Flux's kinds by minor, oldest first. */
export type FluxMinors = ReadonlyMap<string, readonly KindDefinition[]>;

export function differenceOf(old: JsonValue | undefined, next: JsonValue | undefined, at: FieldPath = []): Difference {
  if (jsonEquals(old, next)) return [];
  if (!isObject(old) || !isObject(next)) return [next === undefined ? [at] : [at, next]];
  const keys = Object.keys({ ...old, ...next }).sort();
  return keys.flatMap((key) => differenceOf(old[key], next[key], [...at, key]));
}

/** With its fields sorted, as in a CRD. A difference adds them at the end, which would reorder the classes. */
export function withSortedFields(kind: KindDefinition): KindDefinition {
  const sort = (key: string, value: unknown) =>
    key === 'properties' && isObject(value) ? sortedRecord(Object.entries(value)) : value;
  const sorted = (schema: Schema) => JSON.parse(JSON.stringify(schema, sort)) as Schema;
  return { ...kind, versions: kind.versions.map((each) => ({ ...each, schema: once(() => sorted(each.schema())) })) };
}

/** Each kind at its newest, with the versions that only an older Flux serves. The classes are made from these. */
export function acrossMinors(minors: FluxMinors): KindDefinition[] {
  const all = [...minors.values()].flat().toReversed();
  return all
    .filter((kind) => all.find((other) => isKind(other, kind)) === kind)
    .map((kind) => {
      const versions = all.filter((other) => isKind(other, kind)).flatMap((other) => other.versions);
      const newest = versions.filter((version) => versions.find(({ name }) => name === version.name) === version);
      return { ...kind, versions: newest };
    });
}
