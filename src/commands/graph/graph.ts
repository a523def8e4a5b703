import { withFailuresExplained } from '../../analysis/changes/failures';
import { prepare } from '../../analysis/analyze';
import { renderRepository } from '../../analysis/releases/render';
import { importedKinds } from '../../repository/imports';
import { readRepository, settingsFor, unusedSources } from '../../repository/read';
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
   * Fetches other sources and remote bases.
   * @default false
   */
  readonly network?: boolean;
  /**
   * Folders that stand for other sources, by URL or by `Kind/namespace/name`.
   * @default only `fluxcdk.sources` of the nearest `cdk8s.yaml`
   */
  readonly sources?: Readonly<Record<string, string>>;
}

/** The layers of each cluster in a Flux repository, and why each waits for another. */
export async function graph(options: GraphOptions = {}): Promise<RepositoryGraph> {
  const repository = await renderRepository(await readRepository(options));
  const settings = settingsFor(repository.root, repository.fleet.clusters);
  const project = { ...settings, kinds: importedKinds(settings) };
  const prepared = withFailuresExplained(repository).map((cluster) => prepare(cluster, project));
  const unused = unusedSources(repository.root, repository.fleet.clusters, options);
  return {
    clusters: prepared.map(({ cluster, catalog }) => clusterGraph(cluster, catalog)),
    ...(unused.length > 0 && { unusedSources: unused }),
  };
}
