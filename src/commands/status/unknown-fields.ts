import { formatField, isObject, type FieldPath, type JsonValue } from '../../core/json';
import type { Schema } from '../../core/kind';
import type { Manifest } from '../../core/manifest';
import type { Catalog } from '../../kubernetes/catalog';
import type { UnknownField } from './status-result';

function* walk(value: JsonValue, schema: Schema, path: FieldPath): Iterable<UnknownField> {
  if (schema.enum && !schema.enum.includes(value)) yield { field: formatField(path), value };
  if (Array.isArray(value) && schema.items) {
    for (const [index, item] of value.entries()) yield* walk(item, schema.items, [...path, index]);
  }
  const { properties } = schema;
  if (!isObject(value) || !properties) return;
  for (const [key, child] of Object.entries(value)) {
    const known = Object.hasOwn(properties, key) ? properties[key] : undefined;
    if (known) yield* walk(child, known, [...path, key]);
    else if (!schema['x-kubernetes-preserve-unknown-fields'])
      yield { field: formatField([...path, key]), value: child };
  }
}

/** The fields and enum values of a live object that the catalog does not know: what another release of Flux added. */
export function unknownFieldsOf({ id, version, body }: Manifest, catalog: Catalog): UnknownField[] {
  const versions = catalog.get(id)?.versions ?? [];
  const closest = versions.find(({ name }) => name === version) ?? versions.find(({ storage }) => storage);
  return ['spec', 'status'].flatMap((part) => {
    const [value, schema] = [body[part], closest?.schema().properties?.[part]];
    return value === undefined || !schema ? [] : [...walk(value, schema, [part])];
  });
}
