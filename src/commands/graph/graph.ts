import { withFailuresExplained } from '../../analysis/changes/failures';
import { prepare } from '../../analysis/analyze';
import { renderRepository } from '../../analysis/releases/render';
import { importedKinds } from '../../repository/imports';
import type { RepositoryOptions } from '../../repository/options';
import { readRepository, settingsFor, unusedSources } from '../../repository/read';
import { clusterGraph } from './layers';
import type { RepositoryGraph } from './result';

export interface GraphOptions extends RepositoryOptions {}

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
