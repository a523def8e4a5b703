import * as path from 'node:path';
import { clusterOf, type ClusterModel } from '../core/fleet';
import { STATE_FILE, parseState, type ClusterState } from './state-file';
import { childOf, clampPath, parentOf, textOf, typeOf, type Files } from './files';
import { mapObjects } from './map-objects';
import { sourceOf } from './origin';

/** What synth wrote down about a cluster. Its paths are below the repository's root. */
export type RecordedCluster = Omit<ClusterState, 'layers'>;

/** The clusters that synth has recorded in a folder or above it, the nearest first. */
export function recordedClusters(files: Files, root: string, folder: string): RecordedCluster[] {
  const above = folder === '' ? [] : recordedClusters(files, root, parentOf(folder));
  const file = childOf(folder, STATE_FILE);
  if (typeOf(files, file) !== 'file') return above;
  const fromRoot = (inner: string): string => clampPath(childOf(folder, inner));
  const own = Object.values(parseState(textOf(files.read(file)), path.join(root, file)).clusters).map((state) => ({
    ...state,
    path: fromRoot(state.path),
    files: state.files.map(fromRoot),
  }));
  return [...own, ...above];
}

/** Adds what the app declared and its YAML cannot show, so that the rules judge the cluster as they did at synth. */
export function withRecorded(cluster: ClusterModel, recorded: RecordedCluster): ClusterModel {
  const { namespaces = [], apis = [], objects = [] } = recorded.existing ?? {};
  const owned = new Set(recorded.files);
  const { layers } = mapObjects(cluster, (object) => {
    const { provides, waivers, variables } = recorded.objects?.[object.key] ?? {};
    const file = sourceOf(object)?.file;
    // The Kustomization that syncs the entry may be in no file.
    const isDeclared = file === undefined ? object === cluster.layers[0]?.kustomization : owned.has(file);
    return {
      ...object,
      ...(isDeclared && { declared: true }),
      ...(provides && { provides }),
      ...(waivers && { waivers }),
      ...(variables && { variables }),
    };
  });
  return clusterOf(cluster.name, layers, {
    existing: {
      namespaces: [...cluster.existing.namespaces, ...namespaces],
      apis: [...cluster.existing.apis, ...apis],
      objects: [...cluster.existing.objects, ...objects],
    },
    lockdown: cluster.lockdown || recorded.lockdown,
    unseen: cluster.unseen,
  });
}
