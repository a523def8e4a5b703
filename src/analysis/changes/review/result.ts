import type { Finding } from '../../../core/finding';
import type { ObjectId } from '../../../core/identity';

/** The object that a remark is about. */
export interface Remarked {
  readonly object: ObjectId;
  readonly layer: string;
  /** The HelmRelease whose chart holds it. */
  readonly release?: ObjectId;
}

/** A chart, an image or a source's revision that is new, or has another version. */
export interface VersionChange extends Remarked {
  readonly type: 'chart' | 'image' | 'source';
  /** For a tag in Helm values whose image only the chart knows, it is the field. */
  readonly name: string;
  /** It starts with the old name, if that was another. */
  readonly before?: string;
  readonly after: string;
  readonly jump?: 'major' | 'downgrade';
}

/** Rights that a binding gives to someone who lacked them, or that a role gains. */
export interface NewRights extends Remarked {
  /** Users, groups and accounts, as the API server calls them. There are none if the repository has no binding. */
  readonly subjects: readonly string[];
  readonly role: ObjectId;
  /** Without it, they hold in the whole cluster. */
  readonly namespace?: string;
  /** Such as `get, list on secrets`, the sensitive ones first. There are none for a role that is not known. */
  readonly rights: readonly string[];
  /** They have a wildcard, read Secrets, or lead to further rights. */
  readonly sensitive?: true;
}

/** A workload that gains settings which the Pod Security level `baseline` refuses. */
export interface NewPrivileges extends Remarked {
  readonly settings: readonly string[];
}

/** A small edit that stops or starts much. */
export interface Switch extends Remarked {
  readonly change: 'suspended' | 'resumed' | 'scaled to zero';
}

/** A new entry in a layer's `dependsOn`. */
export interface NewWait {
  readonly layer: string;
  readonly on: string;
  readonly reasons: readonly string[];
  /** The further layers that now hold it up, since `on` waits for them. */
  readonly indirect: readonly string[];
}

/** What a reviewer looks for in a change to one cluster. */
export interface Review {
  /** Those that the base lacks. */
  readonly findings: readonly Finding[];
  readonly versions: readonly VersionChange[];
  readonly rights: readonly NewRights[];
  readonly privileged: readonly NewPrivileges[];
  readonly switches: readonly Switch[];
  readonly waits: readonly NewWait[];
  /** The layers that apply nothing while a changed one is not ready. */
  readonly waiting: readonly string[];
}
