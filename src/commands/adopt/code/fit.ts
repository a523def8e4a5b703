import { isScalar } from '../../import/declarations';
import { isObject, type FieldPath, type JsonObject, type JsonValue } from '../../../core/json';
import type { Schema } from '../../../core/kind';

// This mirrors how types are generated from schemas: what fits here compiles there.

const TEXT: Schema = { type: 'string' };
const TEXTS: Schema = { type: 'object', additionalProperties: TEXT };
const FLAG: Schema = { type: 'boolean' };
export const ANYTHING: Schema = {};

/** What `ObjectMeta` takes. */
export const METADATA: Schema = {
  type: 'object',
  properties: {
    name: TEXT,
    namespace: TEXT,
    labels: TEXTS,
    annotations: TEXTS,
    finalizers: { type: 'array', items: TEXT },
    ownerReferences: {
      type: 'array',
      items: {
        type: 'object',
        required: ['apiVersion', 'kind', 'name', 'uid'],
        properties: { apiVersion: TEXT, kind: TEXT, name: TEXT, uid: TEXT, controller: FLAG, blockOwnerDeletion: FLAG },
      },
    },
  },
};

export type Shape = 'enum' | 'scalar' | 'string' | 'number' | 'boolean' | 'array' | 'object' | 'unknown';

export function shapeOf(schema: Schema): Shape {
  if (schema.enum?.length && schema.enum.every(isScalar)) return 'enum';
  if (schema['x-kubernetes-int-or-string'] || schema.component?.endsWith('.Quantity')) return 'scalar';
  if (schema.type === 'integer') return 'number';
  const shape = (['string', 'number', 'boolean', 'array', 'object'] as const).find((type) => type === schema.type);
  return shape ?? (schema.properties ? 'object' : 'unknown');
}

/** The schema of one key of a map, unless its type has no room for that key. */
export function schemaOfKey(schema: Schema, key: string): Schema | undefined {
  const { properties = {}, additionalProperties: values } = schema;
  if (shapeOf(schema) === 'unknown') return ANYTHING;
  if (schema['x-kubernetes-embedded-resource'] && key === 'metadata') return ANYTHING;
  if (Object.hasOwn(properties, key)) return properties[key];
  if (schema['x-kubernetes-embedded-resource'] && (key === 'apiVersion' || key === 'kind')) return TEXT;
  if (typeof values === 'object' && Object.keys(properties).length === 0) return values;
  return values || schema['x-kubernetes-preserve-unknown-fields'] ? ANYTHING : undefined;
}

/** Whether this is a variable where the type takes no text, or only certain texts. */
export function needsPlaceholder(value: JsonValue, schema: Schema): value is string {
  return (
    typeof value === 'string' && value.includes('${') && !['string', 'scalar', 'unknown'].includes(shapeOf(schema))
  );
}

/** The optional fields without which a value has its schema's type. There is no result if nothing would help. */
export function misfitsOf(value: JsonValue, schema: Schema, at: FieldPath = []): FieldPath[] | undefined {
  const shape = shapeOf(schema);
  if (shape === 'unknown' || needsPlaceholder(value, schema) || (value === null && schema.nullable)) return [];
  if (shape === 'object') return isObject(value) ? misfitsInMap(value, schema, at) : undefined;
  if (shape === 'array') {
    if (!Array.isArray(value)) return undefined;
    const items = value.map((item, index) => misfitsOf(item, schema.items ?? ANYTHING, [...at, index]));
    return items.every((item) => item !== undefined) ? items.flat() : undefined;
  }
  if (shape === 'enum') return schema.enum?.includes(value) ? [] : undefined;
  return (shape === 'scalar' ? ['string', 'number'] : [shape]).includes(typeof value) ? [] : undefined;
}

function misfitsInMap(value: JsonObject, schema: Schema, at: FieldPath): FieldPath[] | undefined {
  const { properties = {} } = schema;
  const required = (schema.required ?? []).filter(
    (key) => Object.hasOwn(properties, key) && properties[key]?.default === undefined,
  );
  if (required.some((key) => !Object.hasOwn(value, key))) return undefined;
  const misfits: FieldPath[] = [];
  for (const [key, item] of Object.entries(value)) {
    const inner = schemaOfKey(schema, key);
    const found = inner && misfitsOf(item, inner, [...at, key]);
    if (!found && required.includes(key)) return undefined;
    misfits.push(...(found ?? [[...at, key]]));
  }
  return misfits;
}
