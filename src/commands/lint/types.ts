import type { RepositoryOptions } from '../../repository/options';
import type { RuleLevels } from '../../repository/settings/levels';
import type { Finding } from '../../core/finding';
import type { NotChecked } from '../../core/fleet';
import type { ChartApis } from '../../analysis/facts/charts';

export interface LintOptions extends RepositoryOptions {
  /**
   * Files and folders of CRDs to take schemas from.
   * @default - the project's imports, the CRDs in the repository, and the bundled Flux and Kubernetes schemas
   */
  readonly crds?: readonly string[];
  /**
   * Catalogues of JSON schemas, laid out as `<group>/<kind in lower case>_<version>.json`, for the kinds that no CRD
   * defines. Each is a folder or, with `network`, a URL.
   * @default - only `fluxcdk.schemas` of the nearest `cdk8s.yaml`, which comes after these
   */
  readonly schemas?: readonly string[];
  /**
   * The level of each rule.
   * @default - `fluxcdk.rules` of the nearest `cdk8s.yaml`
   */
  readonly rules?: RuleLevels;
  /**
   * What charts install that no render shows.
   * @default - `fluxcdk.charts` of the nearest `cdk8s.yaml`
   */
  readonly charts?: ChartApis;
  /**
   * A branch, tag or commit whose findings are left out, so that only what the working tree adds is reported.
   * With `main...`, it is the commit at which HEAD left main.
   * @default - every finding is reported
   */
  readonly base?: string;
}

export interface LintedCluster {
  readonly name: string;
  readonly layers: number;
  readonly objects: number;
  /** The Flux that it was judged by. */
  readonly flux: {
    /** As it is written: a release, a minor or a range. */
    readonly version: string;
    /** What could be running. An error holds for each. */
    readonly releases: readonly string[];
    /** With `default`, nothing shows the version. */
    readonly from: 'app' | 'manifests' | 'instance' | 'default';
  };
  /** The Kubernetes that it was judged by. */
  readonly kubernetes: string;
}

export interface LintResult {
  readonly findings: Finding[];
  readonly notChecked: NotChecked[];
  /** What was checked. */
  readonly clusters: LintedCluster[];
  /** What it was compared with, and how many findings were left out because that has them too. `ahead` counts its commits that HEAD lacks. */
  readonly base?: { readonly ref: string; readonly findings: number; readonly ahead?: number };
}
