import { GIT_REPOSITORY, KUSTOMIZATION } from '../flux/kinds';
import type { Lookup } from '../flux/substitution-variables';
import { asApplied } from '../flux/transform';
import { FLUX_NAMESPACE, layerName, type LayerModel } from '../core/fleet';
import { isKind, type GroupKind } from '../core/identity';
import type { JsonObject } from '../core/json';
import { amended, manifestOf, type Manifest } from '../core/manifest';
import { ObjectSet } from '../core/object-set';
import { NO_ORIGIN, type Origin } from '../core/origin';
import type { Catalog } from '../kubernetes/catalog';
import type { Folder } from './build';

/** A ConfigMap of variables may itself use variables. Deeper than this, the values just stay unknown. */
const MAX_PASSES = 4;

/** The Kustomization that `flux bootstrap` makes for an entry folder. */
export function entryKustomization(path: string, settings?: JsonObject): Manifest {
  const sourceRef = { kind: GIT_REPOSITORY.kind, name: FLUX_NAMESPACE };
  const body = {
    apiVersion: `${KUSTOMIZATION.group}/v1`,
    kind: KUSTOMIZATION.kind,
    metadata: { name: FLUX_NAMESPACE, namespace: FLUX_NAMESPACE },
    spec: { interval: '10m', path: `./${path}`, prune: true, sourceRef, ...settings },
  };
  return manifestOf(body, NO_ORIGIN);
}

/** Follows Kustomizations from the entry folder down, and gives each layer with its objects as Flux applies them. */
export function applyFolders(
  entry: Manifest,
  folder: Folder,
  catalog: Catalog,
  folderOf: (kustomization: Manifest) => Folder | undefined,
): LayerModel[] {
  const isClusterScoped = (kind: GroupKind): boolean => catalog.get(kind)?.scope === 'Cluster';
  const pass = (lookup: Lookup): LayerModel[] => {
    const layers: LayerModel[] = [];
    const pending: { kustomization: Manifest; folder: Folder; parent?: string }[] = [{ kustomization: entry, folder }];
    // A tree that was edited by hand may lead back to where it has been.
    const followed = new Set<Origin>();
    for (const {
      kustomization,
      folder: { path, objects: written },
      parent,
    } of pending) {
      const name = layerName(kustomization.id);
      const objects = asApplied(written, kustomization, lookup, isClusterScoped).map((object) =>
        amended(object, { layer: name }),
      );
      layers.push({ name, kustomization, parent, path, objects });
      for (const object of objects) {
        const child = isKind(object.id, KUSTOMIZATION) && !followed.has(object.origin) ? folderOf(object) : undefined;
        if (!child) continue;
        followed.add(object.origin);
        pending.push({ kustomization: object, folder: child, parent: name });
      }
    }
    return layers;
  };

  let known: ObjectSet | undefined;
  for (let count = 1; ; count++) {
    let isSettled = true;
    const layers = pass((id) => {
      const found = known?.get(id);
      if (!known || found?.unknown) isSettled = false;
      return found;
    });
    if (isSettled || count === MAX_PASSES) return layers;
    known = new ObjectSet(layers.flatMap(({ objects }) => objects));
  }
}
