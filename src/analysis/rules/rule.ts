import type { ClusterModel } from '../../core/fleet';
import type { Problem, RuleInfo } from '../../core/rule';
import type { Catalog } from '../../kubernetes/catalog';
import type { Simulation } from '../convergence/simulate';

export { error, warning, type Problem, type ProblemDetails } from '../../core/rule';

export interface RuleContext {
  /** The kinds and schemas that are known for this cluster. */
  readonly catalog: Catalog;
  /** @internal All the clusters that are checked together. */
  readonly fleet: readonly ClusterModel[];
  /** @internal What becomes of a fresh cluster. It is worked out when a rule first asks. */
  readonly simulation: Simulation;
  /** @internal The result of a pass over the cluster, which runs once however many rules ask. */
  readonly shared: <T>(pass: (cluster: ClusterModel, context: RuleContext) => T) => T;
}

/** A check on a cluster. It sees plain data only, so it runs alike on an app and on hand-written YAML. */
export interface Rule extends RuleInfo {
  /**
   * Whether it also judges the objects that a rendered chart installs, which have `helm` set.
   * @default what it says of those is dropped, since a chart's user can change little about them
   */
  readonly inCharts?: true;
  check(cluster: ClusterModel, context: RuleContext): Iterable<Problem>;
}
