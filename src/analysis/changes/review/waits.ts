import type { ClusterModel } from '../../../core/fleet';
import { prepare, type Project } from '../../analyze';
import { explainEdges } from '../../convergence/edges';
import { simulate } from '../../convergence/simulate';
import { dependenciesOf, holdersIn } from '../../facts/layer-waits';
import type { NewWait } from './result';

/** The entries that a change adds to the `dependsOn` of a cluster's layers, with what each layer needs them for. */
export function newWaits(before: ClusterModel, after: ClusterModel, project: Project): NewWait[] {
  const had = new Map(before.layers.map((layer) => [layer.name, new Set(dependenciesOf(layer))]));
  const added = after.layers.flatMap((layer) =>
    dependenciesOf(layer).flatMap((on) => (had.get(layer.name)?.has(on) ? [] : { layer: layer.name, on })),
  );
  if (added.length === 0) return [];
  const { cluster, catalog } = prepare(after, project);
  const edges = explainEdges(simulate(cluster, catalog).timeline);
  const [oldHolders, holders] = [holdersIn(before), holdersIn(after)];
  return added.map(({ layer, on }) => {
    const known = oldHolders(layer);
    return {
      layer,
      on,
      reasons: edges.get(layer)?.find((edge) => edge.on === on)?.reasons ?? [],
      // For a new layer that would be all that comes before it.
      indirect: had.has(layer) ? [...holders(on).keys()].filter((name) => !known.has(name)) : [],
    };
  });
}
