import type { Schema } from '../../core/kind';
import type { ReferenceField, ReferenceTable } from '../../core/reference-field';
import { OPEN_MAP, EMPTY_MAP, NULL, UNKNOWN, isScalar, union } from './declarations';
import type { Declaration, Field, TypeNode } from './declarations';
import { fieldDoc, typeDoc } from './field-doc';
import { Names, literal, pascalCase } from './text';

/** Where a schema node stands in its kind. */
export interface Place {
  /** The name for its type, unless it is a component with a name of its own. */
  readonly name: string;
  /** In a status, which servers write: a newer one may know more values. */
  readonly isRead: boolean;
  /** The reference fields at or below this place, with their paths from here. */
  readonly references: readonly ReferenceField[];
}

const NUMBER_OR_STRING = union([{ type: 'number' }, { type: 'string' }]);
const ANY_STRING: TypeNode = { tsType: '(string & {})' };

function below(place: Place, step: string, name: string): Place {
  const references = place.references.filter(({ path }) => path[0] === step);
  return { ...place, name, references: references.map((field) => ({ ...field, path: field.path.slice(1) })) };
}

function hasEnum(schema: Schema | boolean | undefined, seen = new Set<Schema>()): boolean {
  if (typeof schema !== 'object' || seen.has(schema)) return false;
  seen.add(schema);
  const children = [schema.items, schema.additionalProperties, ...Object.values(schema.properties ?? {})];
  return schema.enum !== undefined || children.some((child) => hasEnum(child, seen));
}

/** The constructs that a reference field takes: an older version may allow fewer kinds. */
function constructsFor({ targets }: ReferenceField, schema: Schema): string {
  const allowed = schema.properties?.kind?.enum;
  const fitting = targets.filter(({ kind }) => allowed?.includes(kind) ?? true);
  if (fitting.length === 0) return targets.length === 0 ? 'fluxcdk.ConstructOf<string, string>' : 'never';
  return fitting.map(({ group, kind }) => `fluxcdk.ConstructOf<${literal(group)}, ${literal(kind)}>`).join(' | ');
}

/** Turns Kubernetes schemas into named interfaces. */
export class KindTypes {
  /** Parents come before their children. */
  readonly declarations: Declaration[] = [];
  private readonly components = new Map<string, string>();

  constructor(
    readonly names = new Names(),
    /** The reference fields that the project adds for its own kinds. */
    readonly references?: ReferenceTable,
  ) {}

  /** The fields of an object. `place.name` is the stem of their types' names. */
  fieldsOf(schema: Schema, place: Place, omitted: readonly string[] = []): Field[] {
    const properties = schema.properties ?? {};
    const isObject = omitted.length > 0 || (schema.component !== undefined && 'apiVersion' in properties);
    return Object.entries(properties)
      .filter(([key]) => !omitted.includes(key))
      .map(([key, field]) => {
        const inside = below(place, key, place.name + (pascalCase(key) || 'Field'));
        const isRead = place.isRead || (isObject && key === 'status');
        // The server fills in a default before it looks for what is required.
        const required = schema.required?.includes(key) === true && field.default === undefined;
        const doc = fieldDoc({ ...field, pattern: field.pattern ?? field.items?.pattern });
        return { key, type: this.typeOf(field, { ...inside, isRead }), required, doc };
      });
  }

  private typeOf(schema: Schema, place: Place): TypeNode {
    let type = this.plainTypeOf(schema, place);
    const reference = place.references.find(({ path }) => path.length === 0);
    if (reference?.shape === 'string' && schema.type === 'string') {
      type = { tsType: `fluxcdk.NameReference<${constructsFor(reference, schema)}>` };
    } else if (reference && reference.shape !== 'string' && schema.properties && 'tsType' in type) {
      type = { tsType: `fluxcdk.Reference<${type.tsType}, ${constructsFor(reference, schema)}>` };
    }
    return schema.nullable ? union([type, NULL]) : type;
  }

  private plainTypeOf(schema: Schema, place: Place): TypeNode {
    const values = schema.enum;
    if (values?.length && values.every(isScalar)) {
      const known: TypeNode = { enum: [...new Set(values)] };
      if (!place.isRead) return known;
      if (schema.type === 'string') return union([known, ANY_STRING]);
    }
    if (schema['x-kubernetes-int-or-string'] || schema.component?.endsWith('.Quantity')) return NUMBER_OR_STRING;

    switch (schema.type) {
      case 'string':
      case 'boolean':
      case 'number':
        return { type: schema.type };
      case 'integer':
        return { type: 'number' };
      case 'array':
        return { type: 'array', items: this.typeOf(schema.items ?? {}, below(place, '*', place.name)) };
      case 'object':
        return this.objectTypeOf(schema, place);
      default:
        return schema.properties ? this.objectTypeOf(schema, place) : UNKNOWN;
    }
  }

  private objectTypeOf(original: Schema, place: Place): TypeNode {
    const schema = original['x-kubernetes-embedded-resource'] ? withObjectFields(original) : original;
    const values = schema.additionalProperties;
    const open = Boolean(values) || schema['x-kubernetes-preserve-unknown-fields'] === true;
    if (Object.keys(schema.properties ?? {}).length === 0) {
      if (typeof values !== 'object') return open ? OPEN_MAP : EMPTY_MAP;
      const type = this.typeOf(values, { ...place, references: [] });
      return type === UNKNOWN ? OPEN_MAP : { type: 'object', additionalProperties: type };
    }

    const key = schema.component && `${schema.component} ${place.isRead && hasEnum(schema) ? 'read' : ''}`;
    const known = key && this.components.get(key);
    if (known) return { tsType: known };

    const own = pascalCase(schema.component?.split('.').at(-1) ?? '');
    const name = /^[A-Z]/.test(own) ? this.names.claim(own, place.name) : this.names.claim(place.name);
    if (key) this.components.set(key, name);
    // A component's description may be that of the field which first led to it.
    const declaration: Declaration = { name, doc: key ? '' : typeDoc(schema), fields: [], open };
    this.declarations.push(declaration);
    declaration.fields.push(...this.fieldsOf(schema, { ...place, name }));
    return { tsType: name };
  }
}

/** An embedded object has these fields whether or not its schema lists them. */
function withObjectFields(schema: Schema): Schema {
  const metadata = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const own = schema.properties;
  return {
    ...schema,
    properties: {
      apiVersion: { type: 'string' },
      kind: { type: 'string' },
      ...own,
      metadata: { ...own?.metadata, ...metadata },
    },
  };
}
