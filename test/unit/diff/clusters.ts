import { diffClusters } from '../../../src/analysis/changes/compare';
import type { ClusterDiff } from '../../../src/analysis/changes/result';
import { clusterOf, type ClusterModel, type LayerModel, type Unseen } from '../../../src/core/fleet';
import { formatId } from '../../../src/core/identity';
import type { JsonObject } from '../../../src/core/json';
import { manifestOf } from '../../../src/core/manifest';
import { NO_ORIGIN } from '../../../src/core/origin';

export interface LayerSketch {
  objects?: JsonObject[];
  spec?: JsonObject;
  annotations?: JsonObject;
  parent?: string;
  path?: string;
  unseen?: Unseen['cause'];
}

/** Layers by name: each a list of objects, or a sketch. */
export type Layers = Record<string, JsonObject[] | LayerSketch>;

export function object(apiVersion: string, kind: string, id: string, rest: JsonObject = {}): JsonObject {
  const [name = '', namespace] = id.split('/').reverse();
  return {
    apiVersion,
    kind,
    ...rest,
    metadata: { name, ...(namespace && { namespace }), ...(rest.metadata as object) },
  };
}

export const namespace = (name: string) => object('v1', 'Namespace', name);
export const configMap = (id: string, data: JsonObject = {}) => object('v1', 'ConfigMap', id, { data });
export const claim = (id: string, spec: JsonObject = {}) => object('v1', 'PersistentVolumeClaim', id, { spec });
export const release = (id: string, spec: JsonObject = {}) =>
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', id, { spec });

/** The same object with one of Flux's switches. */
export function switched(body: JsonObject, name: string, value: string, map = 'annotations'): JsonObject {
  return {
    ...body,
    metadata: { ...(body.metadata as object), [map]: { [`kustomize.toolkit.fluxcd.io/${name}`]: value } },
  };
}

export const retained = (body: JsonObject) => switched(body, 'prune', 'disabled');

export function kustomization(
  name: string,
  { spec, annotations, path = `layers/${name}` }: LayerSketch = {},
): JsonObject {
  return object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', `flux-system/${name}`, {
    metadata: annotations ? { annotations } : {},
    spec: { interval: '10m', path, prune: true, sourceRef: { kind: 'GitRepository', name: 'flux-system' }, ...spec },
  });
}

/** A cluster with these layers below its entry layer, `flux-system`. */
export function cluster(layers: Layers, name = 'production'): ClusterModel {
  const sketches = Object.entries({ 'flux-system': [], ...layers } as Layers).map(([layer, sketch]) => ({
    name: layer,
    path: `layers/${layer}`,
    parent: layer === 'flux-system' ? undefined : 'flux-system',
    ...(Array.isArray(sketch) ? { objects: sketch } : sketch),
  }));
  const manifest = (body: JsonObject, layer?: string) => ({ ...manifestOf(body, NO_ORIGIN), layer });
  const models = new Map<string, LayerModel & { objects: LayerModel['kustomization'][] }>();
  for (const sketch of sketches) {
    const { name: layer, parent, path, objects = [] } = sketch;
    const own = manifest(kustomization(layer, sketch), parent);
    models.set(layer, {
      name: layer,
      parent,
      path,
      kustomization: own,
      objects: objects.map((body) => manifest(body, layer)),
    });
    if (parent) models.get(parent)?.objects.push(own);
  }
  const unseen = sketches.flatMap(({ name: layer, unseen: cause }) =>
    cause ? [{ layer, cause, description: 'It cannot be read.', origin: NO_ORIGIN }] : [],
  );
  return clusterOf(name, [...models.values()], { unseen });
}

export const compare = (before: Layers, after: Layers): ClusterDiff => diffClusters(cluster(before), cluster(after));

const brief = (id: Parameters<typeof formatId>[0]) => formatId({ ...id, group: '' });

/** Each destructive change on a line, with what it takes along below it. `?` marks what is not certain. */
export function destruction({ destructive }: ClusterDiff): string[] {
  return destructive.flatMap(({ cause, effect, certain, object: id, takes }) => [
    `${cause}: ${effect}${certain ? '' : '?'} ${brief(id)}`,
    ...takes.map((loss) => `  ${loss.effect}${loss.certain ? '' : '?'} ${brief(loss.object)}`),
  ]);
}

export function changes(diff: ClusterDiff): string[] {
  return diff.changes.map(({ change, object: id, note }) => `${change} ${brief(id)}${note ? ` (${note})` : ''}`);
}
