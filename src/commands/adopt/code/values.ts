import { formatField, isObject, valueAt, type FieldPath, type JsonValue } from '../../../core/json';
import type { Schema } from '../../../core/kind';
import type { Manifest } from '../../../core/manifest';
import { sourceOf } from '../../../repository/origin';
import type { ObjectComments } from '../comments';
import { own, text, type Entry, type Expression } from './expression';
import { ANYTHING, needsPlaceholder, schemaOfKey, shapeOf } from './fit';

/** Has the last word on the expression for a field. */
export type Refine = (field: FieldPath, plain: Expression) => Expression;

/** Turns the values of one object into expressions. */
export class Values {
  private readonly markers: ReadonlyMap<string, string>;

  constructor(
    private readonly object: Manifest,
    private readonly comments: ObjectComments,
    private readonly refine: Refine = (_, plain) => plain,
  ) {
    this.markers = new Map(
      object.markers?.map(({ field, namespace, name, part }) => [
        formatField(field),
        [namespace, name, part ?? []].flat().join(':'),
      ]),
    );
  }

  of(value: JsonValue, schema: Schema, field: FieldPath): Expression {
    const policy = this.markers.size > 0 ? this.markers.get(formatField(field)) : undefined;
    if (policy !== undefined && typeof value === 'string')
      return { is: 'call', callee: own('imageMarker'), args: [text(policy), text(value)], type: 'string' };
    const type = typeOf(value, schema);
    if (needsPlaceholder(value, schema)) return { is: 'call', callee: own('placeholder'), args: [text(value)], type };
    if (Array.isArray(value)) {
      const entries = value.map((item, index) => this.entry(item, schema.items ?? ANYTHING, [...field, index]));
      return { is: 'list', entries, type };
    }
    if (!isObject(value)) return this.refine(field, { is: 'scalar', value, type });

    // kustomize sorts keys. The order of the file is the one that its owner knows.
    const original = valueAt(sourceOf(this.object)?.document()?.body, ...field);
    const keys = new Set([...Object.keys(isObject(original) ? original : {}), ...Object.keys(value)]);
    const entries = [...keys]
      .filter((key) => Object.hasOwn(value, key))
      .map((key) => ({
        ...this.entry(value[key] as JsonValue, schemaOfKey(schema, key) ?? ANYTHING, [...field, key]),
        key,
      }));
    const isDictionary = typeof schema.additionalProperties === 'object' && !schema.properties;
    return this.refine(field, { is: 'map', entries, isDictionary, type });
  }

  private entry(value: JsonValue, schema: Schema, field: FieldPath): Entry {
    const remarks = this.comments.fields.size > 0 ? this.comments.fields.get(formatField(field)) : undefined;
    return { ...remarks, value: this.of(value, schema, field) };
  }
}

function typeOf(value: JsonValue, schema: Schema): string | undefined {
  const shape = shapeOf(schema);
  if (value === null) return shape === 'unknown' ? 'unknown' : undefined;
  if (shape === 'unknown') {
    if (Array.isArray(value)) return value.every((item) => typeof item === 'string') ? 'string[]' : 'unknown[]';
    return typeof value;
  }
  if (shape === 'scalar') return 'string | number';
  if (shape === 'string' || shape === 'number' || shape === 'boolean') return shape;
  const inner = shape === 'array' ? schema.items : !schema.properties && schema.additionalProperties;
  if (typeof inner !== 'object' || shapeOf(inner) !== 'string' || inner.nullable) return undefined;
  return shape === 'array' ? 'string[]' : 'Record<string, string>';
}
