import { withValue, withoutValue, type FieldPath, type JsonObject, type JsonValue } from '../core/json';
import type { Schema } from '../core/kind';

/** How one release's schema differs from another's: each place with its new value, or with none if it has gone. */
export type Difference = readonly (readonly [FieldPath, JsonValue?])[];

export function withDifference(schema: Schema, difference: Difference): Schema {
  return difference.reduce(
    (result, [field, value]) => (value === undefined ? withoutValue(result, field) : withValue(result, field, value)),
    schema as JsonObject,
  ) as Schema;
}
