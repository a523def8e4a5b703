import { referencesOf } from '../../flux/references';
import { clusterOf, type ClusterModel, type LayerModel } from '../../core/fleet';
import { compareIds, formatApiVersion, formatId, formatKind, type ObjectId } from '../../core/identity';
import { listAt, valueAt, withValue, type JsonObject } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { healthExpressionOf } from '../facts/kinds';
import { healthExpressionFor } from '../facts/provisions';

/** Adds to the end of a list in `spec`, both in what is applied and in what is written. */
function extend(manifest: Manifest, key: string, items: readonly JsonObject[]): Manifest {
  if (items.length === 0) return manifest;
  const body = withValue(manifest.body, ['spec', key], [...listAt(manifest.body, 'spec', key), ...items]);
  return { ...manifest, body, ...(manifest.written && { written: extend(manifest.written, key, items) }) };
}

/** Lets a release try its install until it works, unless it says itself what a failure leads to. */
export function withInstallRetries(release: Manifest): Manifest {
  const retries = ['spec', 'install', 'remediation', 'retries'];
  if ((valueAt(release.body, ...retries) ?? valueAt(release.body, 'spec', 'install', 'strategy')) !== undefined)
    return release;
  const body = withValue(release.body, retries, -1);
  return { ...release, body, ...(release.written && { written: withInstallRetries(release.written) }) };
}

/** The targets that a list of references lacks, sorted and each once. */
function lacking<Target extends { id: ObjectId }>(manifest: Manifest, key: string, targets: Target[]): Target[] {
  const present = referencesOf(manifest).filter(({ field }) => field[1] === key);
  const seen = new Set(present.map(({ target }) => formatId(target)));
  const fresh = targets.filter(({ id }) => !seen.has(formatId(id)) && seen.add(formatId(id)));
  return fresh.sort((a, b) => compareIds(a.id, b.id));
}

export function withDependencies(manifest: Manifest, targets: readonly ObjectId[]): Manifest {
  if (targets.length === 0) return manifest;
  const wanted = targets.map((id) => ({ id }));
  const entries = lacking(manifest, 'dependsOn', wanted).map(({ id: { name, namespace } }): JsonObject =>
    namespace === undefined || namespace === manifest.id.namespace ? { name } : { name, namespace },
  );
  return extend(manifest, 'dependsOn', entries);
}

export function withHealthChecks(kustomization: Manifest, objects: readonly Manifest[]): Manifest {
  if (objects.length === 0) return kustomization;
  const entries = lacking(kustomization, 'healthChecks', [...objects]).map(({ id, version }) => ({
    apiVersion: formatApiVersion(id.group, version),
    kind: id.kind,
    name: id.name,
    ...(id.namespace === undefined ? {} : { namespace: id.namespace }),
  }));
  return extend(kustomization, 'healthChecks', entries);
}

/** Adds the `healthCheckExprs` that these objects call for, unless their kind has an entry: Flux refuses a second. */
export function withHealthExpressions(kustomization: Manifest, objects: readonly Manifest[]): Manifest {
  const entries = new Map<string, JsonObject>();
  for (const object of objects.toSorted((a, b) => compareIds(a.id, b.id))) {
    const [kind, entry] = [formatKind(object.id), healthExpressionFor(object)];
    if (entry && !entries.has(kind) && healthExpressionOf(kustomization, object.id) === undefined)
      entries.set(kind, entry);
  }
  return extend(kustomization, 'healthCheckExprs', [...entries.values()]);
}

/** A cluster with some objects replaced. A layer's Kustomization is replaced in its parent's objects too. */
export function replacing(
  cluster: ClusterModel,
  replacements: ReadonlyMap<Manifest, Manifest>,
  edgesOf: (layer: LayerModel) => LayerModel['edges'] = () => undefined,
): ClusterModel {
  const moved = new Map<string, Manifest>();
  for (const { kustomization, parent } of cluster.layers) {
    const next = replacements.get(kustomization);
    if (next) moved.set(`${parent} ${kustomization.key}`, next);
  }
  const replace = (layer: LayerModel, object: Manifest): Manifest => {
    const next = replacements.get(object);
    if (next || object.id.kind !== layer.kustomization.id.kind) return next ?? object;
    const same = moved.get(`${layer.name} ${object.key}`);
    return same?.origin === object.origin ? same : object;
  };
  const layers = cluster.layers.map((layer) => ({
    ...layer,
    kustomization: replacements.get(layer.kustomization) ?? layer.kustomization,
    objects: replacements.size === 0 ? layer.objects : layer.objects.map((object) => replace(layer, object)),
    edges: edgesOf(layer) ?? layer.edges,
  }));
  return {
    ...cluster,
    layers,
    objects: (replacements.size === 0 ? cluster : clusterOf(cluster.name, layers, cluster)).objects,
  };
}
