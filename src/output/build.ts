import type { Finding } from '../core/finding';
import type { InferredCluster } from '../analysis/convergence/simulate';
import type { JsonObject } from '../core/json';
import type { KindDefinition } from '../core/kind';
import type { Manifest, NamedWaiver } from '../core/manifest';
import type { Origin } from '../core/origin';
import type { DeclaredFlux } from '../core/platform';
import type { Catalog } from '../kubernetes/catalog';
import type { MadeFile } from '../repository/files';

/** A cluster of an app, and how it is to be written. */
export interface ClusterBuild {
  /** What the app declares, with the waits that were inferred. The files are made from this alone. */
  readonly model: InferredCluster;
  readonly catalog: Catalog;
  /** The kinds of the classes that it uses. */
  readonly kinds: readonly KindDefinition[];
  /** The entry folder, below the root. */
  readonly path: string;
  /** Where the root lies in the cluster's source. */
  readonly pathPrefix: string;
  /** Whether that source is an OCI artifact or a bucket, which may be made of any folder. */
  readonly isPushed: boolean;
  readonly removed: readonly string[];
  /** Whether it is written with the locked versions of its charts. */
  readonly isPinned: boolean;
  /** The layers that get a file for each object. */
  readonly perObject: ReadonlySet<string>;
  /** For each layer, what its `kustomization.yaml` lists beside synth's own files. */
  readonly resources: ReadonlyMap<string, readonly string[]>;
  /** Settings of the Kustomization that syncs the entry. */
  readonly sync?: JsonObject;
  /** What the app says of its Flux. */
  readonly flux?: DeclaredFlux;
  readonly waivers?: readonly NamedWaiver[];
  /** The objects that are not written but copied, with their file. */
  readonly copies: ReadonlyMap<Origin, { readonly name: string; readonly content: Uint8Array }>;
}

/** A chart outside any cluster. */
export interface ChartBuild {
  /** Its path in the construct tree. */
  readonly path: string;
  /** The name that cdk8s gives to its file. */
  readonly name: string;
  readonly objects: readonly Manifest[];
  /** The charts that it was declared to depend on. */
  readonly needs: readonly ChartBuild[];
  readonly children: readonly ChartBuild[];
}

export interface ChartsBuild {
  readonly charts: readonly ChartBuild[];
  readonly catalog: Catalog;
  /** What was found on the way from constructs to objects. */
  readonly findings: readonly Finding[];
}

export interface AppBuild extends ChartsBuild {
  readonly clusters: readonly ClusterBuild[];
  /** When one cluster was asked for: the names of the app's others, which were not built. */
  readonly skipped?: readonly string[];
}

export type OutputFile = MadeFile;

export function inCluster(cluster: string, findings: readonly Finding[]): Finding[] {
  return findings.map((finding) => ({ ...finding, cluster }));
}
