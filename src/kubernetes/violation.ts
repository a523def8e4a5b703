import type { FieldPath } from '../core/json';

/** One reason for the API server to refuse an object; or, as `unchecked-rule`, a check that could not be made. */
export interface Violation {
  readonly type: 'unknown-field' | 'missing-field' | 'invalid-value' | 'failed-rule' | 'unchecked-rule';
  /** The field at fault. For a missing field, the path that it should have. */
  readonly field: FieldPath;
  /** Whole sentences that name the field. They never hold a Secret's value. */
  readonly message: string;
  readonly hint?: string;
}
