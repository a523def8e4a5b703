import type { KindDefinition, Schema } from '../../core/kind';
import { once } from '../../core/stored-kind';

function strip(schema: Schema, done: Map<Schema, Schema>): Schema {
  const known = done.get(schema);
  if (known) return known;
  const { description: _prose, ...copy } = schema;
  // Built-in schemas hold cycles.
  done.set(schema, copy);
  for (const key of ['items', 'additionalProperties', 'not'] as const) {
    const child = schema[key];
    if (typeof child === 'object') copy[key] = strip(child, done);
  }
  for (const key of ['allOf', 'anyOf', 'oneOf'] as const) {
    if (schema[key]) copy[key] = schema[key].map((branch) => strip(branch, done));
  }
  if (schema.properties) {
    const fields = Object.entries(schema.properties).map(([key, field]) => [key, strip(field, done)] as const);
    copy.properties = Object.fromEntries(fields);
  }
  return copy;
}

/** The same kinds with their facts, and none of their authors' prose. */
export function withoutDescriptions(definitions: readonly KindDefinition[]): KindDefinition[] {
  const done = new Map<Schema, Schema>();
  return definitions.map((definition) => ({
    ...definition,
    versions: definition.versions.map((version) => ({ ...version, schema: once(() => strip(version.schema(), done)) })),
  }));
}
