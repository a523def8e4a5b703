import type { ClusterModel, LayerModel, StandIn, Unseen } from '../core/fleet';
import type { Manifest } from '../core/manifest';
import type { Build } from './build';
import type { Steps } from './steps';
import type { Charts } from './charts/charts';
import type { Files } from './files';
import type { BuildCache } from './kustomize';
import type { Lookup } from '../flux/substitution-variables';

/** How a cluster was read from its files. */
export interface Provenance {
  readonly entry: string;
  /** The repository, without what git ignores. */
  readonly files: Files;
  /** The source that holds the entry, if the repository describes it. */
  readonly source: Manifest | undefined;
  /** One for each layer, in their order. */
  readonly builds: readonly Build[];
  /** The folder of Flux's own manifests, if they are there and surely do not restrict tenants. */
  readonly unlockedIn: string | undefined;
  /** The root of the app that wrote it, if one did. */
  readonly appRoot: string | undefined;
  /** What kustomize has built for it. */
  readonly cache: BuildCache | undefined;
  /** Gets and renders the charts of its releases. */
  readonly charts: Charts;
  /** Builds any Kustomization on these files. `lookup` comes before the cluster's own objects. */
  rebuild(kustomization: Manifest, lookup?: Lookup): Steps<{ layer: LayerModel; unseen: Unseen[] }>;
}

export function provenanceOf(cluster: ClusterModel & { readonly provenance?: Provenance }): Provenance {
  if (!cluster.provenance) throw new Error(`Cluster ${cluster.name} was not read from files.`);
  return cluster.provenance;
}

/** The files that a cluster's builds read, below the root. */
export function filesRead(cluster: ClusterModel): string[] {
  return provenanceOf(cluster).builds.flatMap(({ files = [] }) => files);
}

/** The local folders from which a layer was read in place of its source. */
export function standInsOf(
  { layers, provenance }: ClusterModel & { readonly provenance?: Provenance },
  layer: string,
): readonly StandIn[] {
  return provenance?.builds[layers.findIndex(({ name }) => name === layer)]?.inputs?.artifact.standIns ?? [];
}
