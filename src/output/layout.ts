import * as path from 'node:path';
import type { Finding } from '../core/finding';
import { KUSTOMIZATION } from '../flux/kinds';
import { referencesOf } from '../flux/references';
import type { ClusterModel, LayerModel } from '../core/fleet';
import { isKind, type ObjectId } from '../core/identity';
import { listAt } from '../core/json';
import type { Manifest } from '../core/manifest';
import { groupBy } from '../core/object-set';
import { emitDocument } from '../core/yaml/emit';
import { inCluster, type ClusterBuild, type OutputFile } from './build';
import { objectFileName } from './file-names';
import { sequence, type Sequence } from './sequence';
import { HEADER, type Printer } from './text';

export const LAYERS_FILE = 'layers.yaml';
export const MANIFESTS_FILE = 'manifests.yaml';
export const KUSTOMIZATION_FILE = 'kustomization.yaml';

/** Tells the Kustomizations of a cluster's Layers from its other objects. */
function layerTest({ layers }: ClusterModel): (object: Manifest) => boolean {
  const origins = new Set(layers.map((layer) => layer.kustomization.origin));
  return ({ origin }) => origins.has(origin);
}

/** Kustomizations are listed in the order in which Flux gets to them. */
function afterOf(object: Manifest): readonly ObjectId[] | undefined {
  if (!isKind(object.id, KUSTOMIZATION)) return object.after;
  if (listAt(object.body, 'spec', 'dependsOn').length === 0) return object.after;
  const references = referencesOf(object).filter(({ field }) => field[1] === 'dependsOn');
  return [...references.map(({ target }) => target), ...(object.after ?? [])];
}

/** A layer's objects in the order of its files. */
export function orderLayer(layer: LayerModel, cluster: ClusterModel): Sequence {
  const { objects } = layer;
  // A cycle among Kustomizations is for the proof to explain.
  const isFlux = ({ id }: Manifest): boolean => isKind(id, KUSTOMIZATION);
  const plain = sequence(objects, (object) => (isFlux(object) ? undefined : object.after));
  const ordered = objects.some(isFlux) ? sequence(objects, afterOf).objects : plain.objects;
  if (layer.parent !== undefined) return { ...plain, objects: ordered };
  // The entry's layers have a file of their own, which comes last.
  const isLayer = layerTest(cluster);
  return { ...plain, objects: ordered.sort((a, b) => Number(isLayer(a)) - Number(isLayer(b))) };
}

/** All of a cluster's objects as Flux applies them, in an order that `kubectl` can follow. */
export function orderCluster(cluster: ClusterModel): Manifest[] {
  return sequence(cluster.objects.all, afterOf).objects;
}

/** The files of a cluster's committed tree. */
export function layOutCluster(build: ClusterBuild, printer: Printer): { files: OutputFile[]; findings: Finding[] } {
  const { model } = build;
  const isLayer = layerTest(model);
  const orders = model.layers.map((layer) => orderLayer(layer, model));
  const tree = model.layers.flatMap((layer, index) => {
    const folder = layer.path;
    if (folder === undefined) return [];
    const place = (name: string): string => path.posix.join(folder, name);
    const fileOf = (name: string, objects: readonly Manifest[]): OutputFile => {
      const written = objects.map((object) => object.written ?? object);
      return { path: place(name), content: printer.fileOf(written), objects };
    };

    const files: OutputFile[] = [];
    const isEntry = layer.parent === undefined;
    const nameOf = (object: Manifest): string => {
      if (isEntry) return isLayer(object) ? LAYERS_FILE : MANIFESTS_FILE;
      return build.perObject.has(layer.name) ? `${objectFileName((object.written ?? object).id)}.yaml` : MANIFESTS_FILE;
    };
    const groups = groupBy(orders[index]!.objects, (object) => build.copies.get(object.origin) ?? nameOf(object));
    for (const [key, objects] of groups) {
      files.push(
        typeof key === 'string' ? fileOf(key, objects) : { path: place(key.name), content: key.content, objects },
      );
    }
    // Git keeps no empty folder, and Flux fails on a path that is missing.
    if (isEntry) return groups.has(LAYERS_FILE) ? files : [...files, fileOf(LAYERS_FILE, [])];

    const resources = [
      ...files.map((file) => path.posix.basename(file.path)),
      ...(build.resources.get(layer.name) ?? []),
    ];
    const list = { apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization', resources };
    const origin = { locate: () => layer.kustomization.origin.locate() };
    return [
      ...files,
      { path: place(KUSTOMIZATION_FILE), content: HEADER + emitDocument(list), objects: [], list, origin },
    ];
  });
  const findings = orders.flatMap((order) => order.findings);
  return { files: tree, findings: inCluster(model.name, findings) };
}
