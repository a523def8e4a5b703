import { formatField, valueAt, withValue, withoutValue } from '../core/json';
import type { FieldPath, JsonObject, JsonValue } from '../core/json';
import type { Manifest } from '../core/manifest';

export interface Upgraded {
  /** The object itself comes last, after any that it now needs. */
  readonly objects: readonly Manifest[];
  readonly changes: readonly string[];
  /** What has no equivalent, or needs a decision. */
  readonly losses: readonly string[];
}

/** A body that is being upgraded, and a sentence for each thing done to it. */
export class Rewrite {
  readonly changes: string[] = [];
  readonly losses: string[] = [];

  constructor(public body: JsonObject) {}

  has(...field: FieldPath): boolean {
    return valueAt(this.body, ...field) !== undefined;
  }

  set(field: FieldPath, value: JsonValue, change?: string): void {
    this.body = withValue(this.body, field, value);
    if (change) this.changes.push(change);
  }

  /** `change` goes on from the field's name. */
  drop(field: FieldPath, change: string): void {
    if (!this.has(...field)) return;
    this.body = withoutValue(this.body, field);
    this.changes.push(`${formatField(field)} ${change}`);
  }
}
