import { gapsOf, type Gap } from '../../analysis/changes/gaps';
import type { ClusterModel, LayerEdge } from '../../core/fleet';
import { compareText } from '../../core/identity';
import { groupBy } from '../../core/object-set';
import type { Cause } from '../../analysis/convergence/causes';
import { explainEdges } from '../../analysis/convergence/edges';
import { topologicalSort } from '../../core/graph';
import { simulate } from '../../analysis/convergence/simulate';
import type { Timeline } from '../../analysis/convergence/timeline';
import { describeNeed, nameOf } from '../../analysis/facts/wording';
import type { Catalog } from '../../kubernetes/catalog';
import type { ClusterGraph, LayerNode } from './result';

function describeCause(cause: Cause): string {
  switch (cause.type) {
    case 'missing': {
      const [need] = cause.needs;
      return need ? `${describeNeed(need)}, which nothing provides` : `${nameOf(cause.object.id)} lacks something`;
    }
    case 'deadlock':
      return `${describeNeed(cause.culprit.need)}, which in turn waits for it`;
    case 'suspended':
      return `${nameOf(cause.object.id)} is suspended`;
  }
}

/** The layers that fail to build or wait for a chart that fails, and those that wait for one of them. */
function unbuilt(
  timeline: Timeline,
  gaps: ReadonlyMap<string, Gap>,
  edges: ReadonlyMap<string, LayerEdge[]>,
): Map<string, string> {
  const causes = new Map<string, string>();
  for (const [name, { cause }] of gaps) if (cause === 'build-failed') causes.set(name, `layer ${name} does not build`);
  const { index } = timeline;
  for (const { cause, release, layer: name } of index.cluster.unseen) {
    const object = cause === 'chart-failed' && release && index.cluster.objects.get(release);
    const layer = object && index.layers.find((each) => each.name === name);
    if (
      object &&
      layer &&
      timeline.follows(timeline.reconciliationOf(layer).ready, timeline.healthy({ object, layer }))
    )
      causes.set(name, `the chart of ${object.key} does not render`);
  }
  const waits = [...edges].flatMap(([name, list]) => list.map(({ on }) => ({ name, on })));
  const waiters = groupBy(waits, ({ on }) => on);
  for (const [layer, cause] of causes) {
    for (const { name } of waiters.get(layer) ?? []) if (!causes.has(name)) causes.set(name, cause);
  }
  return causes;
}

/** A cluster's layers, with why each waits for another and whether it ever becomes ready. */
export function clusterGraph(cluster: ClusterModel, catalog: Catalog): ClusterGraph {
  const simulation = simulate(cluster, catalog);
  const edges = explainEdges(simulation.timeline);
  const gaps = gapsOf(cluster);
  const blocked = unbuilt(simulation.timeline, gaps, edges);
  for (const [name, cause] of simulation.blocked) blocked.set(name, describeCause(cause));

  const nodes = cluster.layers.map(({ name, parent, path, objects }): LayerNode => ({
    name,
    ...(parent !== undefined && { parent }),
    ...(path !== undefined && { path }),
    objects: objects.length,
    edges: edges.get(name) ?? [],
    ...(blocked.has(name) && { blocked: blocked.get(name) }),
    ...(gaps.has(name) && { unread: gaps.get(name)?.description }),
  }));
  const byName = new Map(nodes.map((node) => [node.name, node]));
  const needsOf = ({ parent = '', edges: own }: LayerNode) =>
    [parent, ...own.map(({ on }) => on)].flatMap((name) => byName.get(name) ?? []);
  const alphabetical = nodes.toSorted((a, b) => compareText(a.name, b.name));
  const { sorted, stuck } = topologicalSort(alphabetical, needsOf);
  return { cluster: cluster.name, layers: [...sorted, ...stuck] };
}
