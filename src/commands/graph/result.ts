import type { Finding } from '../../core/finding';
import type { LayerEdge } from '../../core/fleet';

/** One Flux Kustomization. */
export interface LayerNode {
  readonly name: string;
  /** The layer that applies its Kustomization. Only the entry layer has none. */
  readonly parent?: string;
  readonly path?: string;
  /** How many objects it applies. */
  readonly objects: number;
  /** Its `dependsOn`, each with the reasons for it. An edge may name a layer that does not exist. */
  readonly edges: readonly LayerEdge[];
  /** Why it never becomes ready on a fresh cluster. */
  readonly blocked?: string;
  /** Why some or all of its objects could not be read. */
  readonly unread?: string;
}

export interface ClusterGraph {
  readonly cluster: string;
  /** Each comes after its parent and its dependencies, unless they form a cycle. */
  readonly layers: readonly LayerNode[];
}

export interface RepositoryGraph {
  /** A warning for each folder of `sources` that stands for no source. */
  readonly unusedSources?: readonly Finding[];
  readonly clusters: readonly ClusterGraph[];
}
