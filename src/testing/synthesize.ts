import type { FluxApp } from '../cdk/constructs/flux-app';
import { referencesOf } from '../flux/references';
import { FluxcdkError } from '../core/errors';
import type { Finding } from '../core/finding';
import { layerName, type ClusterModel } from '../core/fleet';
import type { ObjectId } from '../core/identity';
import {
  describePlaced,
  describeQuery,
  explainAbsence,
  listed,
  places,
  queryOf,
  scopes,
  select,
  type Placed,
  type Scope,
} from './subject';
import type { AnyObject, KindQuery, Selection, SynthesizedApp, SynthesizedCluster } from './types';

/** Synthesizes in memory, with every rule. It writes and prints nothing, and does not throw on findings. */
export function synthesize(app: FluxApp): SynthesizedApp {
  if (typeof app?.preview !== 'function') throw new FluxcdkError('synthesize() takes a FluxApp.');
  const { findings, clusters, files, streams } = app.preview();
  const objects = streams.flatMap(({ cluster: name, objects: stream }) => {
    const cluster = clusters.find((model) => model.name === name);
    return stream.map((object): Placed => ({ object, cluster, stream }));
  });
  return selectionOf({ label: 'the app', objects }, findings, {
    files,
    cluster: (name: string) => clusterSelection(named(clusters, name, 'The app has no cluster'), objects, findings),
  });
}

function clusterSelection(
  cluster: ClusterModel,
  all: readonly Placed[],
  found: readonly Finding[],
): SynthesizedCluster {
  const objects = all.filter((placed) => placed.cluster === cluster);
  const findings = found.filter((finding) => finding.cluster === cluster.name);
  return selectionOf({ label: `cluster ${cluster.name}`, objects, cluster }, findings, {
    layer(name: string) {
      const layer = named(cluster.layers, name, `Cluster ${cluster.name} has no layer`);
      const own = objects.filter(({ object }) => object.layer === name);
      const dependencies = referencesOf(layer.kustomization).filter(({ field }) => field[1] === 'dependsOn');
      return selectionOf(
        { label: `layer ${name} of cluster ${cluster.name}`, objects: own, cluster, layer },
        findings.filter((finding) => finding.layer === name),
        { dependsOn: dependencies.map(({ target }) => layerName(target)) },
      );
    },
  });
}

function named<Item extends { readonly name: string }>(items: readonly Item[], name: string, lack: string): Item {
  const found = items.find((item) => item.name === name);
  if (found) return found;
  throw new FluxcdkError(`${lack} ${name}. It has: ${items.map((item) => item.name).join(', ') || 'none'}.`);
}

function selectionOf<More extends object>(scope: Scope, findings: readonly Finding[], more: More): Selection & More {
  const all = (kind?: KindQuery): AnyObject[] => (kind ? select(scope, queryOf(kind)) : scope.objects).map(handOut);
  const get = (kind: KindQuery | ObjectId, name?: string): AnyObject => {
    const query = queryOf(kind, name);
    const found = select(scope, query);
    if (!found[0]) throw new FluxcdkError(explainAbsence(scope, query));
    if (found.length === 1) return handOut(found[0]);
    throw new FluxcdkError(
      `${describeQuery(query)} fits ${found.length} objects in ${scope.label}. ` +
        `Narrow it with cluster(), layer() or 'namespace/name':${listed(found.map(describePlaced))}`,
    );
  };
  const selection = { findings, all, get, ...more } as Selection & More;
  scopes.set(selection, scope);
  return selection;
}

/** A copy of its own, since two clusters may share a body and the matchers have to tell them apart. */
function handOut(placed: Placed): AnyObject {
  const copy = { ...placed.object.body } as unknown as AnyObject;
  places.set(copy, placed);
  return copy;
}
