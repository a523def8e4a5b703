import type { Finding } from '../../core/finding';
import type { NotChecked } from '../../core/fleet';
import type { ObjectId } from '../../core/identity';
import type { JsonObject } from '../../core/json';
import type { RepositoryOptions } from '../../repository/options';

export interface BuildOptions extends RepositoryOptions {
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
