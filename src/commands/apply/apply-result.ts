import type { Finding } from '../../core/finding';
import type { ObjectId } from '../../core/identity';
import type { KubeContext } from '../../kubernetes/client/options';
import type { Readiness } from '../../flux/readiness';

/**
 * What became of an object, or in a dry run what would. `skipped` was never sent, because the apply ended first.
 * `unchecked` is what a dry run cannot judge, because it needs something that does not exist yet.
 */
export type ChangeAction = 'created' | 'configured' | 'unchanged' | 'failed' | 'skipped' | 'unchecked';

export interface Change {
  readonly object: ObjectId;
  readonly action: ChangeAction;
  /** Why it failed or is unchecked. It never holds a Secret's value. */
  readonly message?: string;
  /** How it was last seen, if it was waited for. */
  readonly readiness?: Readiness;
}

export interface ApplyResult {
  /** Whether all went well. If not, `error` says what stopped it. */
  readonly ok: boolean;
  readonly error?: string;
  readonly dryRun: boolean;
  /** It is missing when the apply ended before a cluster was chosen. */
  readonly context?: KubeContext;
  /** The change set: one entry for each object, in the order of the stages. */
  readonly changes: readonly Change[];
  /** What validation found. With an error among them, nothing was applied. */
  readonly findings: readonly Finding[];
  /** The server's own warnings, such as about a deprecated API. */
  readonly warnings: readonly string[];
}

export type ApplyProgress =
  /** It comes before any request to the cluster. */
  | { readonly type: 'context'; readonly context: KubeContext }
  /** What validation found, if anything. It comes once, before the first stage. */
  | { readonly type: 'findings'; readonly findings: readonly Finding[] }
  | { readonly type: 'stage'; readonly name: string; readonly objects: number }
  | { readonly type: 'waiting'; readonly message: string }
  | { readonly type: 'change'; readonly change: Change };
