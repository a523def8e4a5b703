import type { KindDefinition, Schema, VersionDefinition } from './kind';

/** A kind as plain JSON, which is how generated modules hold it. Each `schema` is text that a loader understands. */
export interface StoredKind<Group extends string = string, Kind extends string = string> extends Omit<
  KindDefinition<Group, Kind>,
  'versions'
> {
  readonly versions: readonly (Omit<VersionDefinition, 'schema'> & { readonly schema: string })[];
}

/** OpenAPI components by name. They name each other in `$ref`, so unlike linked schemas they hold no cycles. */
export interface Components {
  readonly [name: string]: StoredSchema;
}

export interface StoredSchema extends Omit<Schema, 'items' | 'properties' | 'additionalProperties'> {
  readonly $ref?: string;
  readonly items?: StoredSchema;
  readonly properties?: { readonly [name: string]: StoredSchema };
  readonly additionalProperties?: StoredSchema | boolean;
}

/** A function that computes its value on the first call only. */
export function once<Value>(compute: () => Value): () => Value {
  let result: { value: Value } | undefined;
  return () => (result ??= { value: compute() }).value;
}

/** The definition of a stored kind. No schema is loaded until it is asked for. */
export function defineKind<Group extends string, Kind extends string>(
  stored: StoredKind<Group, Kind>,
  load: (schema: string) => Schema,
): KindDefinition<Group, Kind> {
  const versions = stored.versions.map((version) => ({ ...version, schema: once(() => load(version.schema)) }));
  return { ...stored, versions };
}

/** Gives each component by its name, with its references followed. */
export function linkComponents(load: () => Components): (name: string) => Schema {
  const components = once(load);
  const linked = new Map<string, Schema>();

  function link({ $ref, items, properties, additionalProperties, ...rest }: StoredSchema, name?: string): Schema {
    const fields: Record<string, Schema> = {};
    let schema: Schema = rest;
    if ($ref !== undefined) schema = Object.keys(rest).length === 0 ? component($ref) : { ...component($ref), ...rest };
    if (properties) schema = { ...schema, properties: fields };
    // Known before its fields are linked, since one of them may lead back here.
    if (name !== undefined) linked.set(name, (schema = { component: name, ...schema }));

    if (items) Object.assign(schema, { items: link(items) });
    if (additionalProperties !== undefined) {
      const values = typeof additionalProperties === 'boolean' ? additionalProperties : link(additionalProperties);
      Object.assign(schema, { additionalProperties: values });
    }
    for (const [key, field] of Object.entries(properties ?? {})) fields[key] = link(field);
    return schema;
  }

  function component(name: string): Schema {
    return linked.get(name) ?? link(components()[name] ?? { 'x-kubernetes-preserve-unknown-fields': true }, name);
  }
  return component;
}
