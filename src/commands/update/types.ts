import type { RepositoryDiff } from '../../analysis/changes/result';
import type { Finding } from '../../core/finding';
import type { LockChange, LockNote } from '../../repository/charts/lock-result';

export interface MoveOptions {
  /**
   * Writes nothing, and gives the same result.
   * @default false
   */
  readonly dryRun?: boolean;
}

export interface UpdateOptions extends MoveOptions {
  /**
   * Each is the name or address of a chart, or the name of a release. With `@` and a version it moves to that one.
   * @default all
   */
  readonly charts?: readonly string[];
  /**
   * The name or folder of the only cluster to move.
   * @default all
   */
  readonly cluster?: string;
}

export interface PromoteOptions extends MoveOptions {
  /** The name or folder of the cluster whose versions are taken. */
  readonly from: string;
  readonly to: string;
  /**
   * Each is the name or address of a chart, or the name of a release.
   * @default all that both clusters have
   */
  readonly charts?: readonly string[];
}

export interface MoveResult {
  /** What happens to the lock. */
  readonly changes: readonly LockChange[];
  /** What is wrong with the new versions. With an error among them, nothing was written. */
  readonly findings: readonly Finding[];
  /** What they change in each cluster. There is none after an error, or if nothing moves. */
  readonly diff?: RepositoryDiff;
  /** The releases and clusters that did not move as asked, and why. */
  readonly leftOut: readonly LockNote[];
}
