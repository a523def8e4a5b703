import type { FieldPath } from '../../core/json';

/** A change that the API server refuses. */
export interface Refusal {
  readonly field: FieldPath;
  readonly certain: boolean;
  /** Set when the field may change, but not in this way. It follows the field's name. */
  readonly reason?: string;
}
