import type { Finding } from '../../core/finding';
import type { NotChecked } from '../../core/fleet';
import type { ObjectId } from '../../core/identity';
import type { JsonObject } from '../../core/json';

export interface BuildOptions {
  /**
   * The root of Flux's source, against which each `spec.path` resolves.
   * @default the top of the git work tree
   */
  readonly root?: string;
  /**
   * For each cluster, the folder that Flux syncs.
   * @default each `clusters/*`
   */
  readonly entries?: readonly string[];
  /**
   * The one layer to give, as `name` or `namespace/name`.
   * @default all
   */
  readonly layer?: string;
  /**
   * Adds what each HelmRelease installs.
   * @default false
   */
  readonly charts?: boolean;
  /**
   * Leaves the values of Secrets as the files and charts have them.
   * @default false
   */
  readonly showSecrets?: boolean;
  /**
   * Folders that stand for other sources, by URL or by `Kind/namespace/name`.
   * @default only `fluxcdk.sources` of the nearest `cdk8s.yaml`
   */
  readonly sources?: Readonly<Record<string, string>>;
  /**
   * Fetches remote bases, other sources, and charts that are not in the lock or the cache.
   * @default false
   */
  readonly network?: boolean;
}

export interface BuiltObject {
  readonly cluster: string;
  readonly layer: string;
  /** The HelmRelease that installs it, and its file in the chart. */
  readonly release?: ObjectId;
  readonly file?: string;
  readonly body: JsonObject;
}

export interface BuildResult {
  /** Layer by layer, each in the order in which Flux applies it. A release's objects follow their layer's. */
  readonly objects: readonly BuiltObject[];
  /** What keeps a layer or a chart from being built. */
  readonly findings: readonly Finding[];
  readonly notChecked: readonly NotChecked[];
}
