import type { GroupKind, ObjectId } from '../../core/identity';
import type { JsonObject, JsonValue } from '../../core/json';
import type { KubeContext } from '../../kubernetes/client/options';
import type { Condition, Readiness } from '../../flux/readiness';

/** A field, or a value of an enum, that this release of fluxcdk does not know. */
export interface UnknownField {
  readonly field: string;
  readonly value: JsonValue;
}

export interface ObjectStatus extends Readiness {
  readonly object: ObjectId;
  /** The version that it was read in. */
  readonly version: string;
  readonly suspended: boolean;
  readonly revision?: string;
  /** When it was created, in RFC 3339 form. */
  readonly created?: string;
  /** The Kustomization or HelmRelease that made it, if that is listed too. */
  readonly parent?: ObjectId;
  /** What it waits for that is missing or not ready. */
  readonly blockedBy: readonly ObjectId[];
  readonly conditions: readonly Condition[];
  readonly unknownFields: readonly UnknownField[];
  /** Its whole `status`, as the server has it. */
  readonly status: JsonObject;
}

/** The start of a chain of objects that are not ready. */
export interface RootCause {
  readonly object: ObjectId;
  /** It is not ready for a reason of its own, it does not exist, or it waits for itself by way of others. */
  readonly type: 'not-ready' | 'missing' | 'cycle';
  readonly message: string;
  /** All that waits for it, the nearest first. */
  readonly blocks: readonly ObjectId[];
}

/** A kind that is installed, but that RBAC does not let this user list. */
export interface HiddenKind extends GroupKind {
  readonly message: string;
}

export interface StatusResult {
  readonly context: KubeContext;
  /** Whether every listed object is ready. It is false too when RBAC hides every kind. */
  readonly ready: boolean;
  /** The one that blocks most comes first. */
  readonly rootCauses: readonly RootCause[];
  /** In the order of the tree: each object is followed by those that it made. */
  readonly objects: readonly ObjectStatus[];
  /** The kinds that were listed. */
  readonly kinds: readonly GroupKind[];
  readonly hidden: readonly HiddenKind[];
}
