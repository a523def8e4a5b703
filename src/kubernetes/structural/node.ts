import { isObject, type JsonValue } from '../../core/json';
import type { Schema, ValidationRule } from '../../core/kind';
import { isEnforced } from '../builtin';
import { formatNamed, type Format } from '../formats';
import { ANYTHING, goTypeOf, type GoType } from './go-types';

/**
 * How a schema is read. `custom` is a CRD's structure: it prunes, drops nulls and fills in defaults. `branch` is what
 * stands under `oneOf` and its like, and only judges. `built-in` stands for a Go struct.
 */
export type Mode = 'custom' | 'branch' | 'built-in';

/** What follows for a schema from where it stands. */
export interface Placement {
  /** It is that of a whole object. */
  readonly isRoot?: boolean;
  /** It is part of an object's metadata, which the schema does not prune. */
  readonly inMetadata?: boolean;
  /** The server does not hold this field to its enum. */
  readonly openEnum?: boolean;
  /** A list around it keeps unknown fields. */
  readonly keepsUnknown?: boolean;
  /** Something else checks it. */
  readonly isSkipped?: boolean;
}

const NO_SCHEMA: Schema = {};
const ANY_VALUE: Schema = { nullable: true };
const ENVELOPE = new Set(['apiVersion', 'kind', 'metadata']);
const TYPES = new Set(['string', 'integer', 'number', 'boolean', 'array', 'object']);

const numberOr = (value: unknown, fallback: number): number =>
  typeof value === 'number' || typeof value === 'bigint' ? Number(value) : fallback;
const listOf = <T>(value: readonly T[] | undefined): readonly T[] => (Array.isArray(value) ? value : []);
const namesOf = (value: readonly string[] | undefined): string[] => listOf(value).filter((x) => typeof x === 'string');

/**
 * A schema made ready for the walk: every node has the same shape, which keeps the walk fast, and a malformed keyword
 * counts as absent. Children are made on first use, since an object touches little of its schema.
 */
export class SchemaNode {
  readonly schema: Schema;
  /** `int-or-string`, one of JSON Schema's types, or `''` for any. */
  readonly type: string;
  readonly goType: GoType | undefined;
  readonly format: Format | undefined;
  readonly pattern: string;
  readonly nullable: boolean;
  readonly default: JsonValue | undefined;
  readonly enum: readonly JsonValue[] | undefined;
  /** The bounds on a number, or on the size of a string, list or map, each for values of that type. */
  readonly bounds: Readonly<Record<'value' | 'length' | 'items' | 'properties', { min: number; max: number }>>;
  readonly multipleOf: number;
  /** Whether a scalar of the right type can still be wrong. */
  readonly isConstrained: boolean;
  readonly required: readonly string[];
  /** The fields that have a default. */
  readonly defaulted: readonly string[];
  readonly keepsUnknown: boolean;
  readonly isEmbedded: boolean;
  /** It has `apiVersion`, `kind` and `metadata`, whether or not the schema lists them. */
  readonly isResource: boolean;
  /** It has named fields, as opposed to the free keys of a map. */
  readonly isStruct: boolean;
  /** `true` if the items must differ, or the fields in which they must. */
  readonly uniqueBy: true | readonly string[] | undefined;
  readonly branches: Readonly<Record<'allOf' | 'anyOf' | 'oneOf' | 'not', readonly SchemaNode[]>> | undefined;
  readonly rules: readonly ValidationRule[] | undefined;

  private readonly properties: { readonly [name: string]: Schema };
  private readonly fields = new Map<string, SchemaNode>();
  private itemNode: SchemaNode | undefined = undefined;
  private valueNode: SchemaNode | undefined = undefined;

  constructor(
    source: Schema | undefined,
    readonly mode: Mode,
    private readonly placement: Placement = {},
  ) {
    const schema = (this.schema = isObject(source) ? (source as Schema) : NO_SCHEMA);
    const isCustom = mode === 'custom';
    const isBuiltIn = mode === 'built-in';
    this.goType = placement.isSkipped ? ANYTHING : isBuiltIn ? goTypeOf(schema) : undefined;
    const type = TYPES.has(schema.type ?? '') ? (schema.type ?? '') : '';
    this.type = this.goType ? '' : schema['x-kubernetes-int-or-string'] ? 'int-or-string' : type;
    this.format = !isBuiltIn && typeof schema.format === 'string' ? formatNamed(schema.format) : undefined;
    this.pattern = typeof schema.pattern === 'string' ? schema.pattern : '';
    this.nullable = isBuiltIn || schema.nullable === true;
    this.default = isCustom ? (schema.default ?? undefined) : undefined;
    this.enum = listOf(schema.enum).length > 0 && !placement.openEnum ? schema.enum : undefined;
    const between = (min: unknown, max: unknown) => ({ min: numberOr(min, -Infinity), max: numberOr(max, Infinity) });
    this.bounds = {
      value: between(schema.minimum, schema.maximum),
      length: between(schema.minLength, schema.maxLength),
      items: between(schema.minItems, schema.maxItems),
      properties: between(schema.minProperties, schema.maxProperties),
    };
    this.multipleOf = numberOr(schema.multipleOf, NaN);
    const limits = [schema.minimum, schema.maximum, schema.minLength, schema.maxLength, schema.multipleOf];
    this.isConstrained = this.pattern !== '' || this.format !== undefined || limits.some((x) => x !== undefined);

    const properties = (this.properties = isObject(schema.properties) ? (schema as Required<Schema>).properties : {});
    this.required = namesOf(schema.required).filter((name) => !isBuiltIn || this.enforces(name, 'required'));
    this.defaulted = isCustom
      ? Object.keys(properties).filter((name) => (properties[name]?.default ?? null) !== null)
      : [];
    this.keepsUnknown =
      mode === 'branch' ||
      Boolean(placement.keepsUnknown || placement.inMetadata) ||
      schema['x-kubernetes-preserve-unknown-fields'] === true;
    this.isEmbedded = isCustom && !placement.isRoot && schema['x-kubernetes-embedded-resource'] === true;
    this.isResource = this.isEmbedded || placement.isRoot === true;
    this.isStruct = this.isResource || schema.properties !== undefined;

    const listType = schema['x-kubernetes-list-type'];
    const isSet = listType === 'set' || schema.uniqueItems === true;
    this.uniqueBy = listType === 'map' ? namesOf(schema['x-kubernetes-list-map-keys']) : isSet || undefined;
    this.branches = isBuiltIn ? undefined : branchesOf(schema);
    const rules = listOf(schema['x-kubernetes-validations']).filter((rule) => typeof rule?.rule === 'string');
    this.rules = isCustom && rules.length > 0 ? rules : undefined;
  }

  private enforces(field: string, keyword: 'required' | 'enum'): boolean {
    const { component } = this.schema;
    return isEnforced(typeof component === 'string' ? component : '', field, keyword);
  }

  get fieldNames(): string[] {
    return Object.keys(this.properties);
  }

  /** The node of a named field, or else that of a map's values. */
  child(name: string): SchemaNode | undefined {
    const known = this.fields.get(name);
    if (known) return known;
    const isEnvelope = this.isResource && ENVELOPE.has(name);
    const isListed = Object.hasOwn(this.properties, name);
    if (!isListed && !isEnvelope) return this.values();
    const schema = isListed ? this.properties[name] : ANY_VALUE;
    const node = new SchemaNode(schema, this.mode, {
      openEnum: this.mode === 'built-in' && !this.enforces(name, 'enum'),
      inMetadata: isEnvelope || this.placement.inMetadata,
      isSkipped: isEnvelope && (this.mode === 'built-in' || (name === 'metadata' && !schema?.properties)),
    });
    this.fields.set(name, node);
    return node;
  }

  /** The node of a map's values. */
  values(): SchemaNode | undefined {
    const schema = this.schema.additionalProperties;
    if (!schema) return undefined;
    return (this.valueNode ??= this.inner(schema === true ? ANY_VALUE : schema, false));
  }

  get items(): SchemaNode {
    return (this.itemNode ??= this.inner(this.schema.items, this.keepsUnknown));
  }

  private inner(schema: Schema | undefined, keepsUnknown: boolean): SchemaNode {
    const { openEnum, inMetadata } = this.placement;
    return new SchemaNode(schema, this.mode, { openEnum, inMetadata, keepsUnknown });
  }
}

function branchesOf({ allOf, anyOf, oneOf, not }: Schema): SchemaNode['branches'] {
  if (!allOf && !anyOf && !oneOf && !not) return undefined;
  const nodes = (schemas: readonly Schema[] | undefined) => listOf(schemas).map((x) => new SchemaNode(x, 'branch'));
  return { allOf: nodes(allOf), anyOf: nodes(anyOf), oneOf: nodes(oneOf), not: nodes(not ? [not] : []) };
}
