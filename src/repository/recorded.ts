import * as path from 'node:path';
import { clusterOf, type ClusterModel } from '../core/fleet';
import { amended, type Manifest } from '../core/manifest';
import { isSelected } from '../core/waivers';
import { lockedDown } from '../flux/flags';
import { isResourceSet } from '../flux/kinds';
import { STATE_FILE, parseState, sortedRecord, type ClusterState } from './state-file';
import { childOf, parentOf, textOf, typeOf, type Files } from './files';
import { mapObjects } from './map-objects';
import { sourceOf } from './origin';

/** What synth wrote down about a cluster. Its paths are below the repository's root. */
export interface RecordedCluster extends ClusterState {
  /** The folder of the app that wrote it. */
  readonly root?: string;
}

/** A record whose paths start at `folder`, with paths from the root. */
export function belowRoot(record: RecordedCluster, folder: string): RecordedCluster {
  const fromRoot = (inner: string): string => (inner === '.' ? folder : childOf(folder, inner));
  const layers = sortedRecord(Object.entries(record.layers).map(([name, inner]) => [name, fromRoot(inner)]));
  return { ...record, root: folder, path: fromRoot(record.path), layers, files: record.files.map(fromRoot) };
}

/** The clusters that synth has recorded in a folder or above it, the nearest first. */
export function recordedClusters(files: Files, root: string, folder: string): RecordedCluster[] {
  const above = folder === '' ? [] : recordedClusters(files, root, parentOf(folder));
  const file = childOf(folder, STATE_FILE);
  if (typeOf(files, file) !== 'file') return above;
  const { clusters } = parseState(textOf(files.read(file)), path.join(root, file));
  return [...Object.values(clusters).map((record) => belowRoot(record, folder)), ...above];
}

/** Adds what the app declared and its YAML cannot show, so that the rules judge the cluster as they did at synth. */
export function withRecorded(cluster: ClusterModel, recorded: RecordedCluster): ClusterModel {
  const { namespaces = [], apis = [], objects = [] } = recorded.existing ?? {};
  const owned = new Set(recorded.files);
  // An app cannot name what a ResourceSet brings, so the set's waivers speak for that.
  const inherited = new Map<string | undefined, Manifest['waivers']>();
  for (const { name, parent, kustomization } of cluster.layers) {
    const { waivers } = recorded.objects?.[kustomization.key] ?? kustomization;
    const own = isResourceSet(kustomization) ? waivers : undefined;
    if (own ?? inherited.has(parent)) inherited.set(name, own ?? inherited.get(parent));
  }
  const withFacts = (object: Manifest): Manifest => {
    // An object that comes straight from the app knows all this.
    if (object.declared) return object;
    const {
      provides,
      waivers = inherited.get(object.layer),
      variables,
      neverWaitsFor,
    } = recorded.objects?.[object.key] ?? {};
    const file = sourceOf(object)?.file;
    // The Kustomization that syncs the entry may be in no file.
    const isDeclared = file === undefined ? object === cluster.layers[0]?.kustomization : owned.has(file);
    const facts = { ...(provides && { provides }), ...(waivers && { waivers }), ...(variables && { variables }) };
    return amended(object, { ...facts, neverWaitsFor, ...(isDeclared && { declared: true }) });
  };
  const withWaivers = (object: Manifest): Manifest => {
    const named = recorded.waivers?.filter(({ only }) => isSelected(object.id, only));
    return named?.length ? amended(object, { waivers: [...(object.waivers ?? []), ...named] }) : object;
  };
  const { layers } = mapObjects(cluster, (object) => withWaivers(withFacts(object)));
  return clusterOf(cluster.name, layers, {
    ...cluster,
    kubernetes: recorded.kubernetes,
    existing: {
      namespaces: [...cluster.existing.namespaces, ...namespaces],
      apis: [...cluster.existing.apis, ...apis],
      objects: [...cluster.existing.objects, ...objects],
    },
    lockdown: cluster.lockdown || recorded.lockdown,
    flags: recorded.lockdown && !cluster.lockdown ? lockedDown(cluster.flags) : cluster.flags,
  });
}
