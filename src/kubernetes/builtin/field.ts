import { formatField, isObject, type FieldPath, type JsonObject, type JsonValue } from '../../core/json';
import { show } from '../structural/report';
import type { Violation } from '../violation';

/** A value as a message shows it. */
export function quote(value: JsonValue | undefined): string {
  return isObject(value) ? 'a map' : value === undefined ? 'undefined' : show(value);
}

/**
 * A place in an object, which may be absent, and the means to report on it. A value of the wrong type reads as
 * absent, since the schema reports that.
 */
export class Field {
  constructor(
    readonly value: JsonValue | undefined,
    private readonly violations: Violation[],
    private readonly parent?: Field,
    readonly step: string | number = '',
  ) {}

  get path(): FieldPath {
    return this.parent ? [...this.parent.path, this.step] : [];
  }

  /** The path as messages spell it. */
  get name(): string {
    return formatField(this.path);
  }

  get isSet(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  /** Go cannot tell an empty string or list from an absent one. */
  get isEmpty(): boolean {
    return !this.isSet || this.value === '' || (Array.isArray(this.value) && this.value.length === 0);
  }

  get text(): string | undefined {
    return typeof this.value === 'string' && this.value !== '' ? this.value : undefined;
  }

  get number(): number | undefined {
    return typeof this.value === 'number' || typeof this.value === 'bigint' ? Number(this.value) : undefined;
  }

  at(step: string | number): Field {
    const { value } = this;
    const isThere = typeof value === 'object' && value !== null && Object.hasOwn(value, step);
    return new Field(isThere ? (value as JsonObject)[step] : undefined, this.violations, this, step);
  }

  /** Go reads a `null` in a list of structs as an empty one. */
  orEmpty(): Field {
    return this.value === null ? new Field({}, this.violations, this.parent, this.step) : this;
  }

  /** The items of a list. */
  items(): Field[] {
    return Array.isArray(this.value) ? this.value.map((item, i) => new Field(item, this.violations, this, i)) : [];
  }

  /** The entries of a map. */
  entries(): Field[] {
    return isObject(this.value) ? Object.keys(this.value).map((key) => this.at(key)) : [];
  }

  /** Reports the value itself: `spec.port is 0, but it must be between 1 and 65535.` */
  invalid(requirement: string, hint?: string): void {
    this.refuse(`is ${quote(this.value)}, but it ${requirement}`, hint);
  }

  /** Reports the field without its value: `spec.ports cannot be set when ...` */
  refuse(predicate: string, hint?: string): void {
    this.report('invalid-value', predicate, hint);
  }

  missing(condition?: string, hint?: string): void {
    this.report('missing-field', condition ? `is required ${condition}` : 'is required', hint);
  }

  report(type: Violation['type'], predicate: string, hint?: string): void {
    this.violations.push({ type, field: this.path, message: `${this.name} ${predicate}.`, ...(hint && { hint }) });
  }
}
