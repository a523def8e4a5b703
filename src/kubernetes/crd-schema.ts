import { isObject, setKey, type FieldPath, type JsonObject, type JsonValue } from '../core/json';
import type { Schema } from '../core/kind';

export type Warn = (field: FieldPath, message: string) => void;

/** Stands in for a node that makes no sense: it admits any value, so it can cause no false error. */
const ANYTHING: JsonObject = { nullable: true, 'x-kubernetes-preserve-unknown-fields': true };

const TYPES = new Set(['object', 'array', 'string', 'integer', 'number', 'boolean']);
const MAX_DEPTH = 200;

interface Expectation {
  readonly what: string;
  holds(value: JsonValue): boolean;
}

const TEXT: Expectation = { what: 'text', holds: (value) => typeof value === 'string' };
const FLAG: Expectation = { what: 'true or false', holds: (value) => typeof value === 'boolean' };
const NUMBER: Expectation = { what: 'a number', holds: (value) => typeof value === 'bigint' || Number.isFinite(value) };
const NAMES: Expectation = {
  what: 'a list of names',
  holds: (value) => Array.isArray(value) && value.every((item) => typeof item === 'string'),
};
const RULES: Expectation = {
  what: 'a list of rules',
  holds: (value) => Array.isArray(value) && value.every((item) => isObject(item) && typeof item.rule === 'string'),
};

const expecting = (expectation: Expectation, ...keywords: string[]) =>
  keywords.map((keyword) => [keyword, expectation] as const);

/** The keywords that hold no further schema. */
const KEYWORDS = new Map<string, Expectation>([
  ...expecting(TEXT, 'type', 'format', 'description', 'pattern', 'x-kubernetes-list-type', 'x-kubernetes-map-type'),
  ...expecting(FLAG, 'nullable', 'exclusiveMinimum', 'exclusiveMaximum', 'uniqueItems', 'x-kubernetes-int-or-string'),
  ...expecting(FLAG, 'x-kubernetes-preserve-unknown-fields', 'x-kubernetes-embedded-resource'),
  ...expecting(NUMBER, 'minimum', 'maximum', 'multipleOf', 'minLength', 'maxLength'),
  ...expecting(NUMBER, 'minItems', 'maxItems', 'minProperties', 'maxProperties'),
  ...expecting(NAMES, 'required', 'x-kubernetes-list-map-keys'),
  ['x-kubernetes-validations', RULES],
  ['enum', { what: 'a list', holds: Array.isArray }],
  ['default', { what: 'a value', holds: () => true }],
]);

/** Schemas are stored as JSON, which has no `bigint`. */
export function withoutBigints(value: JsonValue): JsonValue {
  if (typeof value === 'bigint') return Number(value);
  if (Array.isArray(value)) return value.map(withoutBigints);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutBigints(item)]));
}

/** Why nothing can be made of a node, if that is so. */
function defectOf({ type, properties, items, $ref }: JsonObject): string | undefined {
  if ($ref) return 'A CRD cannot use `$ref`';
  if (type && (typeof type !== 'string' || !TYPES.has(type))) {
    return `${JSON.stringify(withoutBigints(type))} is not one of the types ${[...TYPES].join(', ')}`;
  }
  if (properties && !isObject(properties)) return '`properties` is not a map';
  if (type && type !== 'object' && properties && Object.keys(properties).length > 0) {
    return `It has the type ${type} but lists properties`;
  }
  if (items && !isObject(items)) return '`items` is not a single schema';
  return undefined;
}

interface Reading {
  readonly warn: Warn;
  /** The old CRD API kept unknown fields unless it was told not to. */
  readonly keepsUnknown: boolean;
  /** Inside `allOf`, `anyOf`, `oneOf` or `not`, where nodes only add constraints. */
  readonly inJunction?: boolean;
}

function readNode(node: JsonValue | undefined, path: FieldPath, reading: Reading): JsonObject {
  const loose = (defect: string): JsonObject => {
    reading.warn(path, `${defect}, so any value is accepted here.`);
    return isObject(node) && typeof node.description === 'string'
      ? { description: node.description, ...ANYTHING }
      : ANYTHING;
  };
  if (!isObject(node)) return loose('It is not a schema');
  const defect = path.length > MAX_DEPTH ? 'It is nested too deeply' : defectOf(node);
  if (defect !== undefined) return loose(defect);

  const schema: JsonObject = {};
  // Sorted, so that a CRD gives the same schema from a file and from a server.
  for (const keyword of Object.keys(node).sort()) {
    const value = node[keyword] ?? null;
    const read = value === null ? undefined : readKeyword(keyword, value, [...path, keyword], reading);
    if (read !== undefined) schema[keyword] = read;
  }
  if (schema.type === '') delete schema.type;
  if (reading.inJunction) return schema;

  if (schema.type === 'array' && !schema.items) {
    if (!schema['x-kubernetes-preserve-unknown-fields'] && !reading.keepsUnknown) {
      reading.warn(path, 'It is an array without `items`, so any item is accepted here.');
    }
    schema.items = ANYTHING;
  }
  if (schema.type === undefined && !schema['x-kubernetes-int-or-string']) {
    if (schema.properties || schema.additionalProperties) {
      if (!schema['x-kubernetes-preserve-unknown-fields']) schema.type = 'object';
    } else if (!schema['x-kubernetes-preserve-unknown-fields']) {
      if (!reading.keepsUnknown) reading.warn(path, 'It has no type, so any type is accepted here.');
      schema['x-kubernetes-preserve-unknown-fields'] = true;
    }
  }
  if (reading.keepsUnknown && schema.type === 'object' && !schema.additionalProperties) {
    schema['x-kubernetes-preserve-unknown-fields'] = true;
  }
  return schema;
}

function readKeyword(keyword: string, value: JsonValue, path: FieldPath, reading: Reading): JsonValue | undefined {
  const ignore = (what: string): undefined => {
    reading.warn(path, `It is not ${what}, so it is ignored.`);
  };
  switch (keyword) {
    case 'properties': {
      if (!isObject(value)) return ignore('a map');
      const properties: JsonObject = {};
      for (const key of Object.keys(value).sort())
        setKey(properties, key, readNode(value[key], [...path, key], reading));
      return properties;
    }
    case 'items':
      return readNode(value, path, reading);
    case 'additionalProperties':
      return typeof value === 'boolean' ? value : readNode(value, path, reading);
    case 'not':
    case 'allOf':
    case 'anyOf':
    case 'oneOf':
      return (keyword === 'not') === Array.isArray(value) || typeof value !== 'object'
        ? ignore(keyword === 'not' ? 'a schema' : 'a list of schemas')
        : readJunction(value, path, reading);
    default: {
      const expectation = KEYWORDS.get(keyword);
      if (!expectation) return undefined;
      return expectation.holds(value) ? withoutBigints(value) : ignore(expectation.what);
    }
  }
}

/** A loosened branch could make `oneOf` or `not` reject good values, so a junction with any defect is left out whole. */
function readJunction(value: JsonValue, path: FieldPath, outer: Reading): JsonValue | undefined {
  let isSound = true;
  const warn: Warn = (field, message) => {
    isSound = false;
    outer.warn(field, message);
  };
  const reading = { ...outer, warn, inJunction: true };
  const read = Array.isArray(value)
    ? value.map((branch, index) => readNode(branch, [...path, index], reading))
    : readNode(value, path, reading);
  return isSound ? read : undefined;
}

/** A CRD's schema with only the keywords that Kubernetes knows, each of the right type. What is broken is loosened. */
export function readCrdSchema(node: JsonValue | undefined, path: FieldPath, keepsUnknown: boolean, warn: Warn): Schema {
  const anyObject = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  if (node === undefined || node === null) {
    if (!keepsUnknown) warn(path, 'The schema is missing, so any field is accepted.');
    return anyObject;
  }
  const schema = readNode(node, path, { warn, keepsUnknown }) as Schema;
  if (schema.type === undefined || schema.type === 'object') return { ...schema, type: 'object' };
  warn(path, `An object cannot have the type ${schema.type}, so any field is accepted.`);
  return anyObject;
}
