import type { ClusterModel } from '../core/fleet';
import type { Manifest } from '../core/manifest';
import type { Build } from './build';
import type { Files } from './files';

/** How a cluster was read from a repository. The model leaves this out, since an app has no such thing. */
export interface Provenance {
  readonly entry: string;
  /** The repository, without what git ignores. */
  readonly files: Files;
  /** The source that holds the entry, if the repository describes it. */
  readonly source: Manifest | undefined;
  /** One for each layer, in their order. */
  readonly builds: readonly Build[];
}

const known = new WeakMap<ClusterModel, Provenance>();

export function setProvenance(cluster: ClusterModel, provenance: Provenance): void {
  known.set(cluster, provenance);
}

export function provenanceOf(cluster: ClusterModel): Provenance {
  const provenance = known.get(cluster);
  if (!provenance) throw new Error(`Cluster ${cluster.name} was not read from a repository.`);
  return provenance;
}
