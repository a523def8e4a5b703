import { posix } from 'node:path';
import { withRetentions } from '../flux/retention';
import { clusterOf, layerName, type ClusterModel } from '../core/fleet';
import { isObject, jsonEquals, valueAt, type JsonObject, type JsonValue } from '../core/json';
import { withBody, type Manifest } from '../core/manifest';
import { groupBy } from '../core/object-set';
import { displayPath } from '../core/system/paths';
import type { ClusterState } from '../repository/state-file';
import { readManifests } from '../core/yaml/manifests';
import { applyFolders, entryKustomization } from './apply-folders';
import type { Folder } from './build';
import { recordOf, type ClusterFiles } from './changes';
import type { Disk } from './disk';
import type { Merge } from './history';
import { KUSTOMIZATION_FILE } from './layout';
import { plainText, type Revision } from './revision';

/** A cluster's folders by the name of their layer. */
type Folders = ReadonlyMap<string, Folder>;
const ENTRY = '';

/** A cluster as Flux has it from a revision or, during a merge, would have it from both sides together. */
export function deployedModel(
  cluster: ClusterFiles,
  known: ClusterState | undefined,
  from: Revision | Merge,
  disk: Disk,
): ClusterModel | undefined {
  const { model, path, sync, catalog } = cluster.build;
  const read = (revision: Revision | undefined): Folders => {
    // The state file may have been left out of the commit.
    const record = revision?.state ? recordOf(revision.state, { name: model.name, path })?.[1] : known;
    return revision && record ? foldersOf(cluster, record, revision, disk) : new Map();
  };
  const folders = 'ours' in from ? mergeFolders(read(from.base), read(from.ours), read(from.theirs)) : read(from);
  const entry = folders.get(ENTRY);
  if (!entry) return undefined;
  const layers = applyFolders(entryKustomization(entry.path, sync), entry, catalog, (kustomization) => {
    const folder = folders.get(layerName(kustomization.id));
    return folder && { ...folder, objects: withRetentions(folder.objects, kustomization) };
  });
  return clusterOf(model.name, layers);
}

/** Whether a revision has just the files that the app gives, so that there is nothing to compare. */
export function isDeployed({ build, files }: ClusterFiles, revision: Revision): boolean {
  const listed = revision.state?.clusters[build.model.name]?.files;
  if (listed?.length !== files.length) return false;
  revision.fetch(listed);
  return files.every(({ path, content }) => revision.text(path) === plainText(content));
}

function foldersOf({ files }: ClusterFiles, record: ClusterState, revision: Revision, disk: Disk): Folders {
  revision.fetch(record.files);
  const current = new Map(files.map((file) => [file.path, file]));
  const objectsIn = (file: string): readonly Manifest[] => {
    const text = posix.basename(file) === KUSTOMIZATION_FILE ? undefined : revision.text(file);
    if (text === undefined) return [];
    // A file that stays as it is need not be parsed: the app has its objects.
    const same = current.get(file);
    if (same && same.content === text) return same.objects.map((object) => object.written ?? object);
    return readManifests(text, displayPath(disk.absolute(file)), { dialect: 'kustomize' }).manifests;
  };
  const byFolder = groupBy(record.files, (file) => posix.dirname(file));
  return new Map(
    [[ENTRY, record.path] as const, ...Object.entries(record.layers)].map(([name, path]) => [
      name,
      { path, objects: byFolder.get(path)?.flatMap(objectsIn) ?? [] },
    ]),
  );
}

/** What either side changed, with ours where both did. So what a side removed or moved is no news. */
function mergeValues(
  base: JsonValue | undefined,
  ours: JsonValue | undefined,
  theirs: JsonValue | undefined,
): JsonValue | undefined {
  if (!isObject(ours) || !isObject(theirs)) return jsonEquals(ours, base) ? theirs : ours;
  const entries = Object.keys({ ...ours, ...theirs }).flatMap((key) => {
    const value = mergeValues(valueAt(base, key), valueAt(ours, key), valueAt(theirs, key));
    return value === undefined ? [] : [[key, value] as const];
  });
  return Object.fromEntries(entries);
}

function mergeFolders(base: Folders, ours: Folders, theirs: Folders): Folders {
  const merged = [...new Map([...theirs, ...ours])].map(([name, { path }]): [string, Folder] => {
    const [old, own, other] = [base, ours, theirs].map(
      (folders) => new Map(folders.get(name)?.objects.map((object) => [object.key, object])),
    );
    const objects = [...new Map([...other!, ...own!])].flatMap(([key, object]) => {
      const bodies = [old, own, other].map((side) => side!.get(key)?.body);
      const isRemoved = bodies[0] && (!bodies[1] || !bodies[2]);
      return isRemoved ? [] : withBody(object, mergeValues(bodies[0], bodies[1], bodies[2]) as JsonObject);
    });
    return [name, { path, objects }];
  });
  return new Map(merged);
}
