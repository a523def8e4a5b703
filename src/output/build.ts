import type { Finding } from '../core/finding';
import type { ClusterModel } from '../core/fleet';
import type { JsonObject } from '../core/json';
import type { Manifest } from '../core/manifest';
import type { Origin } from '../core/origin';
import type { Catalog } from '../kubernetes/catalog';

/** A folder of objects, as its files have them. */
export interface Folder {
  readonly path: string;
  readonly objects: readonly Manifest[];
}

/** A cluster of an app, and how it is to be written. */
export interface ClusterBuild {
  readonly model: ClusterModel;
  readonly catalog: Catalog;
  /** The entry folder, below the root. */
  readonly path: string;
  /** Where the root lies in the cluster's source. */
  readonly pathPrefix: string;
  readonly removed: readonly string[];
  /** The layers that get a file for each object. */
  readonly perObject: ReadonlySet<string>;
  /** For each layer, what its `kustomization.yaml` lists beside synth's own files. */
  readonly resources: ReadonlyMap<string, readonly string[]>;
  /** Settings of the Kustomization that syncs the entry. */
  readonly sync?: JsonObject;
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
}

export interface OutputFile {
  /** Relative, with forward slashes. */
  readonly path: string;
  readonly content: string | Uint8Array;
  readonly objects: readonly Manifest[];
  /** What a `kustomization.yaml` holds. */
  readonly list?: JsonObject;
}

export function inCluster(cluster: string, findings: readonly Finding[]): Finding[] {
  return findings.map((finding) => ({ ...finding, cluster }));
}
