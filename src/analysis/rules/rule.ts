import type { ClusterModel } from '../../core/fleet';
import type { Problem, RuleInfo } from '../../core/rule';
import type { Catalog } from '../../kubernetes/catalog';

export { error, warning, type Problem, type ProblemDetails } from '../../core/rule';

export interface RuleContext {
  /** The kinds and schemas that are known for this cluster. */
  readonly catalog: Catalog;
}

/** A check on a cluster. It sees plain data only, so it runs alike on an app and on hand-written YAML. */
export interface Rule extends RuleInfo {
  check(cluster: ClusterModel, context: RuleContext): Iterable<Problem>;
}
