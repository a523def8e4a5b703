import { compareText } from '../../core/identity';
import type { KindDefinition, Schema } from '../../core/kind';
import { defineKind, linkComponents } from '../../core/stored-kind';
import type { Components, StoredKind, StoredSchema } from '../../core/stored-kind';
import { literal } from './text';

/** A kind as JSON, with `locate` saying what stands for each version's schema. */
export function storeKind(definition: KindDefinition, locate: (schema: Schema, version: string) => string): StoredKind {
  const versions = definition.versions.map((version) => ({
    ...version,
    schema: locate(version.schema(), version.name),
  }));
  return { ...definition, versions };
}

/** The components that built-in kinds use, with references in place of links. */
export function componentsOf(definitions: readonly KindDefinition[]): Components {
  const components = new Map<string, StoredSchema>();

  function unlink(schema: Schema): StoredSchema {
    const { component: _name, items, properties, additionalProperties: values, ...rest } = schema;
    const fields = Object.entries(properties ?? {}).map(([key, field]) => [key, refer(field)] as const);
    return {
      ...rest,
      ...(items && { items: refer(items) }),
      ...(properties && { properties: Object.fromEntries(fields) }),
      ...(values !== undefined && { additionalProperties: typeof values === 'boolean' ? values : refer(values) }),
    };
  }

  function refer(schema: Schema, isRoot = false): StoredSchema {
    const { component, description, default: fallback, ...shared } = schema;
    if (component === undefined) return unlink(schema);
    if (!components.has(component)) components.set(component, {}).set(component, unlink(shared));
    if (isRoot && description) components.set(component, { ...components.get(component), description });
    return { $ref: component, description, default: fallback };
  }

  for (const { versions } of definitions) for (const version of versions) refer(version.schema(), true);
  return Object.fromEntries([...components].sort(([a], [b]) => compareText(a, b)));
}

/** Built-in kinds from several imports, on one set of components. The earlier kind's components win. */
export function relink(definitions: readonly KindDefinition[]): KindDefinition[] {
  const load = linkComponents(() => componentsOf(definitions));
  const stored = definitions.map((definition) => storeKind(definition, ({ component }) => `${component}`));
  return stored.map((kind) => defineKind(kind, load));
}

// These statements are also read back, by `readStoredKinds`, so a formatter has to leave them alone.
const KEEP = '// prettier-ignore\n';

export function printComponents(definitions: readonly KindDefinition[]): string {
  const text = JSON.stringify(componentsOf(definitions));
  return `${KEEP}const component = fluxcdk.linkComponents(() => JSON.parse(${literal(text)}));`;
}

/** A schema is kept as text, which costs a compiler and a program next to nothing until it is used. */
export function printStoredKind(variable: string, definition: KindDefinition): string {
  const stored = storeKind(definition, (schema) =>
    definition.builtIn ? `${schema.component}` : JSON.stringify(schema),
  );
  const load = definition.builtIn ? 'component' : 'JSON.parse';
  return `${KEEP}const ${variable} = fluxcdk.defineKind(${literal(stored)}, ${load});`;
}
