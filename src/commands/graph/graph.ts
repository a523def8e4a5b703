import { loadSettings } from '../../repository/settings/settings';
import { withFailuresExplained } from '../../analysis/changes/failures';
import { withChartApis } from '../../analysis/facts/charts';
import { readRepository } from '../../repository/read';
import { catalogFor } from '../../kubernetes/catalog';
import { isInside } from '../../core/system/paths';
import { clusterGraph } from './layers';
import type { RepositoryGraph } from './result';

export interface GraphOptions {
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
   * Lets kustomize fetch remote bases.
   * @default false
   */
  readonly network?: boolean;
}

/** The layers of each cluster in a Flux repository, and why each waits for another. */
export async function graph(options: GraphOptions = {}): Promise<RepositoryGraph> {
  const repository = await readRepository(options);
  const { charts } = loadSettings(isInside(repository.root, process.cwd()) ? process.cwd() : repository.root);
  return {
    clusters: withFailuresExplained(repository).map((cluster) =>
      clusterGraph(withChartApis(cluster, charts), catalogFor(cluster.objects)),
    ),
  };
}
