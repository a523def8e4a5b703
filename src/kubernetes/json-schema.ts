import { isObject, valueAt, withValue, type JsonObject, type JsonValue } from '../core/json';
import type { Schema } from '../core/kind';
import { readCrdSchema, type Warn } from './crd-schema';

const KEEPS = 'x-kubernetes-preserve-unknown-fields';

/** Undoes what turns a CRD's schema into a JSON schema. There a map is open unless it is said to be closed. */
function structural(node: JsonValue, isRoot = false, inJunction = false): JsonValue {
  if (!isObject(node)) return node;
  if (node.$ref !== undefined && !inJunction) return { nullable: true, [KEEPS]: true };
  const { type, additionalProperties: extra, properties, items, ...rest } = node;
  const schema: JsonObject = rest;
  const types = [type ?? []].flat();
  const [only, another] = types.filter((each) => each !== 'null');
  if (only !== undefined && another === undefined) schema.type = only;
  if (types.includes('null')) schema.nullable = true;

  const child = (each: JsonValue): JsonValue => structural(each, false, inJunction);
  if (isObject(properties)) {
    // Beside a field called `properties`, kubeconform's converter puts its `additionalProperties: false` among the fields.
    const fields = Object.entries(properties).filter(([, each]) => each !== false);
    schema.properties = Object.fromEntries(fields.map(([key, each]) => [key, child(each === true ? {} : each)]));
  }
  if (items !== undefined || schema.type === 'array') schema.items = child(items ?? {});
  if (isObject(extra)) schema.additionalProperties = child(extra);
  for (const keyword of ['allOf', 'anyOf', 'oneOf']) {
    const branches = node[keyword];
    if (Array.isArray(branches)) schema[keyword] = branches.map((branch) => structural(branch, false, true));
  }
  // kubeconform's converter leaves the root open, though a cluster refuses a stray key there too.
  const isClosed =
    extra === false || (isRoot && extra === undefined && valueAt(node, 'properties', 'spec') !== undefined);
  const mayBeMap = schema.type === 'object' || (schema.type === undefined && !schema['x-kubernetes-int-or-string']);
  if (mayBeMap && !isClosed && !isObject(extra) && !inJunction) schema[KEEPS] = true;
  return schema;
}

/** A catalogue's JSON schema as a CRD would have it. What a CRD cannot say, such as `$ref`, admits any value. */
export function schemaOfJsonSchema(document: JsonObject, warn: Warn): Schema {
  const root = structural(document, true);
  // The server has its own schema for an object's metadata.
  return readCrdSchema(withValue(root as JsonObject, ['properties', 'metadata'], { type: 'object' }), [], false, warn);
}
