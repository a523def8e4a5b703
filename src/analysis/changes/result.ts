import type { Finding } from '../../core/finding';
import type { Unseen } from '../../core/fleet';
import type { ObjectId } from '../../core/identity';
import type { JsonValue } from '../../core/json';
import type { Review } from './review/result';

/** One difference within an object. */
export interface FieldChange {
  /** List indexes count in the new list, or in the old one for an item that was removed. */
  readonly field: string;
  readonly change: 'added' | 'removed' | 'changed' | 'reordered';
  /** The name of the innermost named list item around the field, such as a container's. */
  readonly item?: string;
  readonly before?: JsonValue;
  readonly after?: JsonValue;
  /** The values are secret, so `before` and `after` are left out. */
  readonly masked?: true;
}

/** An object that is not the same on both sides. */
export interface ObjectChange {
  readonly change: 'added' | 'changed' | 'removed';
  readonly object: ObjectId;
  /** The HelmRelease whose chart holds `object`. */
  readonly release?: ObjectId;
  /** The layer that applies it or, when it is removed, the one that did. */
  readonly layer: string;
  /** The layer that applied it, when that is another. */
  readonly movedFrom?: string;
  readonly fields: readonly FieldChange[];
  /** Whether a removed object is left in the cluster. */
  readonly orphaned?: boolean;
  /** Why the cluster will not follow the repository, or why a move is safe. */
  readonly note?: string;
}

export type DestructionCause =
  | 'pruned'
  | 'layer-removed'
  | 'layer-renamed'
  | 'owner-changed'
  | 'mixed-state'
  | 'repointed'
  | 'operator-pruned'
  | 'release-replaced'
  | 'release-taken'
  | 'release-pruned'
  | 'immutable-field'
  | 'variable-lost'
  | 'flux-upgrade'
  | 'forced-invalid';

/** An object that is deleted along with another. */
export interface Loss {
  readonly object: ObjectId;
  /** The HelmRelease whose chart holds `object`. */
  readonly release?: ObjectId;
  readonly layer: string;
  /** The Kustomization, HelmRelease, Namespace or CRD that takes it along. */
  readonly via: ObjectId;
  /** With `recreate` it is still in the repository, so it comes back without its state. */
  readonly effect: 'delete' | 'recreate';
  readonly certain: boolean;
}

/** Something that Flux will delete, recreate or erase, or that cannot be applied until someone does. */
export interface Destruction {
  readonly cause: DestructionCause;
  /**
   * With `reject` the API server refuses the change, and the layer fails until the object is deleted. With `erase` the
   * object stays, and loses the value at `field`.
   */
  readonly effect: 'delete' | 'recreate' | 'reject' | 'erase';
  /** It is not certain when it hangs on a race, or on something that only the cluster knows. */
  readonly certain: boolean;
  readonly object: ObjectId;
  /** The HelmRelease whose chart holds `object`. */
  readonly release?: ObjectId;
  readonly layer: string;
  readonly message: string;
  /** Set when the project has made its rule an error. */
  readonly severity?: 'error';
  /** The safe way to make the change. */
  readonly hint: string;
  readonly field?: string;
  readonly file?: string;
  readonly line?: number;
  /** What holds data comes first. */
  readonly takes: readonly Loss[];
}

/** An image that goes to a lower version. */
export interface Downgrade {
  readonly object: ObjectId;
  /** The HelmRelease whose chart holds `object`. */
  readonly release?: ObjectId;
  readonly layer: string;
  readonly field: string;
  readonly before: string;
  readonly after: string;
}

/** A layer whose objects could not be read, so that nothing is known of their changes. */
export interface NotCompared {
  readonly layer: string;
  /** Only the inside of this HelmRelease was not compared, although what goes into it has changed. */
  readonly release?: ObjectId;
  readonly side: 'before' | 'after' | 'both';
  /** The base does not have this layer or release, so it had nothing to lose. */
  readonly added?: true;
  /** fluxcdk declined to read a file or an overlay of it, or lacks helm or a locked chart. Flux may well apply it. */
  readonly refused?: true;
  /** Its files are in another repository, and the change touches nothing that goes into it. Only JSON lists it. */
  readonly untouched?: true;
  readonly cause: Unseen['cause'];
  readonly description: string;
}

/** What a change does to one cluster. It is plain data, and holds no Secret's value. `diff` fills all lists. */
export interface ClusterDiff extends Partial<Review> {
  readonly cluster: string;
  /** It is `unknown` when no change was found but a layer was not compared. */
  readonly status: 'added' | 'removed' | 'changed' | 'unchanged' | 'unknown';
  readonly destructive: readonly Destruction[];
  readonly downgrades: readonly Downgrade[];
  readonly changes: readonly ObjectChange[];
  readonly notCompared: readonly NotCompared[];
}

/** What `fluxcdk diff --format json` prints. */
export interface RepositoryDiff {
  /** A warning for each folder of `sources` that stands for no source. */
  readonly unusedSources?: readonly Finding[];
  readonly base: {
    readonly ref: string;
    /** There is none in a repository that has none yet, nor for an update, which starts from the working tree. */
    readonly commit?: string;
    /** How many of its commits HEAD lacks, if any. What they changed counts as undone. */
    readonly ahead?: number;
    readonly isWorkTree?: true;
  };
  readonly clusters: readonly ClusterDiff[];
}
