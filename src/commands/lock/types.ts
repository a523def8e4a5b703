import type { LockChange, LockNote } from '../../repository/charts/lock-result';
import type { RepositoryOptions } from '../../repository/options';

export interface LockOptions extends RepositoryOptions {
  /**
   * For each cluster, the folder that Flux syncs. The other clusters keep what the lock has for them.
   * @default the clusters of the app in `cdk8s.yaml`, or without one each `clusters/*`
   */
  readonly entries?: readonly string[];
  /**
   * Also fetches remote bases and other sources, to find the releases in them.
   * @default false
   */
  readonly network?: boolean;
  /**
   * Writes nothing, and fetches no chart unless `network` is set.
   * @default false
   */
  readonly check?: boolean;
}

export interface LockResult {
  /** Whether the lock had every chart, and none that nothing uses. */
  readonly wasCurrent: boolean;
  readonly changes: readonly LockChange[];
  /** With `check`: the releases whose chart is not in the lock. */
  readonly missing: readonly LockNote[];
  /** The releases whose chart cannot be locked from here, and why. */
  readonly leftOut: readonly LockNote[];
}
