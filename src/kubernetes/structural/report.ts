import { hideCredentials } from '../../core/credentials';
import { formatField, type FieldPath, type JsonValue } from '../../core/json';
import type { Budget } from '../cel/errors';
import type { Violation } from '../violation';

const MAX_SHOWN = 80;

/** Where a walk is in one object, and what it has found so far. */
export class Report {
  readonly violations: Violation[] = [];
  /** How many faults of the kinds that make the server skip CEL rules, which could not make sense of such a value. */
  blocking = 0;
  /** How many values were met that are not known. */
  unknowns = 0;
  /** The value is one that the server decodes and then drops, so it is held to no enum and no rule. */
  isDropped = false;
  /** The object comes by server-side apply, which is stricter than a create. */
  isApplied = false;
  /** Twice the cost that the server allows the rules of one object. */
  readonly budget: Budget = { steps: 20_000_000 };
  /** The paths to the metadata of embedded objects. */
  readonly embeddedMetadata: FieldPath[] = [];

  constructor(
    /** Set from the moment that a Secret is met: no message may then quote a value. */
    public isSecret: boolean,
    readonly path: (string | number)[] = [],
  ) {}

  /** An empty report at the same place, for trying out a branch of `oneOf` or its like. */
  trial(): Report {
    return new Report(this.isSecret, this.path);
  }

  /** The current field, or one inside it, as the subject of a sentence. */
  name(...inside: FieldPath): string {
    return formatField([...this.path, ...inside]) || 'The object';
  }

  add(type: Violation['type'], inside: FieldPath, message: string, hint?: string): void {
    const field = [...this.path, ...inside];
    this.violations.push(hint === undefined ? { type, field, message } : { type, field, message, hint });
  }

  /** `problem` follows the name of the current field. */
  invalid(problem: string, hint?: string): void {
    this.add('invalid-value', [], `${this.name()} ${problem}.`, hint);
  }

  /** The current field must be something that its value is not. A hint may repeat the value, so a Secret gets none. */
  mustBe(expected: string, value: JsonValue, hint?: string): void {
    if (!this.isSecret) this.invalid(`must be ${expected}, not ${show(value)}`, hint);
    else this.invalid(`must be ${expected}${typeof value === 'string' ? '' : `, not ${typeOf(value)}`}`);
  }

  missing(name: string): void {
    this.blocking++;
    this.add('missing-field', [name], `${this.name(name)} is required.`);
  }
}

function typeOf(value: JsonValue): string {
  if (value === null) return 'null';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'an object';
  return `a ${typeof value === 'bigint' ? 'number' : typeof value}`;
}

/** A value for a message: a scalar itself, shortened if need be, and anything else by its type. */
export function show(value: JsonValue): string {
  if (typeof value === 'object') return typeOf(value);
  if (typeof value !== 'string') return String(value);
  // Once a URL is cut before its `@`, nothing shows where its password is.
  const text = hideCredentials(value);
  return JSON.stringify(text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text);
}
