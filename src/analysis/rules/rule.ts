import type { Severity } from '../../core/finding';
import type { ClusterModel } from '../../core/fleet';
import type { FieldPath } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import type { Catalog } from '../../kubernetes/catalog';

/** What a rule says about an object. Its place, its rule and any waiver are worked out afterwards. */
export interface Problem extends ProblemDetails {
  readonly severity: Severity;
  readonly object: Manifest;
  readonly message: string;
}

export interface ProblemDetails {
  readonly field?: FieldPath;
  /** How to fix it. */
  readonly hint?: string;
}

export interface RuleContext {
  /** The kinds and schemas that are known for this cluster. */
  readonly catalog: Catalog;
}

/** A check on a cluster. It sees plain data only, so it runs alike on an app and on hand-written YAML. */
export interface Rule {
  /** The name to use in `cdk8s.yaml` and `waive()`. */
  readonly id: string;
  /** One sentence on what it finds. */
  readonly summary: string;
  check(cluster: ClusterModel, context: RuleContext): Iterable<Problem>;
}

/** Something that is certain to fail, or to lose or expose data. */
export function error(object: Manifest, message: string, details?: ProblemDetails): Problem {
  return { severity: 'error', object, message, ...details };
}

/** A doubt. */
export function warning(object: Manifest, message: string, details?: ProblemDetails): Problem {
  return { severity: 'warning', object, message, ...details };
}
