import { isObject, jsonEquals, valueAt, type JsonObject, type JsonValue } from '../core/json';
import { clusterOf, type ClusterModel, type LayerModel } from '../core/fleet';
import { withBody } from '../core/manifest';
import type { AppSource } from '../repository/app';
import type { ClusterState } from '../repository/state-file';
import { recordOf, type ClusterFiles } from './changes';
import type { Merge } from './history';
import { plainText, type Revision } from './revision';

/** A cluster as it is committed, and the names of the Layers that synth wrote for it. */
export interface Deployed {
  readonly model: ClusterModel;
  readonly layers: ReadonlySet<string>;
}

/** A cluster as Flux has it from a revision or, during a merge, would have it from both sides together. */
export function deployedFrom(
  from: Revision | Merge,
  { build, files }: ClusterFiles,
  known: ClusterState | undefined,
  source: AppSource,
): Deployed | undefined {
  const { model, path, sync } = build;
  const current = new Map(files.map((file) => [file.path, file]));
  const layers = new Set<string>();
  const read = (revision: Revision | undefined): ClusterModel | undefined => {
    // The state file may have been left out of the commit.
    const record = revision?.state ? recordOf(revision.state, { name: model.name, path })?.[1] : known;
    if (!revision || !record) return undefined;
    for (const name of [...Object.keys(record.layers), ...(record.otherLayers ?? [])]) layers.add(name);
    revision.fetch(record.files);
    const own = record.files.flatMap((file) => {
      const [content, same] = [revision.text(file), current.get(file)];
      // A file that stays as it is need not be parsed: the app has its objects.
      return content === undefined ? [] : same?.content === content ? same : { path: file, content };
    });
    const isGone = (file: string): boolean => current.has(file) || known?.files.includes(file) === true;
    const tree = revision.commit ? source.atCommit(revision.commit, own, revision.files) : source.workTree(own, isGone);
    return source.reader(tree, { keepsGenerated: true })(model.name, { sync, ...record }).cluster;
  };
  const before = 'ours' in from ? merged(read(from.base), read(from.ours), read(from.theirs)) : read(from);
  return before && { model: before, layers };
}

/** Whether a revision has just the files that the app gives, so that there is nothing to compare. */
export function isDeployed({ build, files }: ClusterFiles, revision: Revision): boolean {
  const listed = revision.state?.clusters[build.model.name]?.files;
  if (listed?.length !== files.length) return false;
  revision.fetch(listed);
  return files.every(({ path, content }) => revision.text(path) === plainText(content));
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

function merged(base?: ClusterModel, ours?: ClusterModel, theirs?: ClusterModel): ClusterModel | undefined {
  const cluster = ours ?? theirs;
  if (!cluster) return undefined;
  const sides = [base, ours, theirs].map((side) => new Map(side?.layers.map((layer) => [layer.name, layer])));
  const either = new Map([...sides[2]!, ...sides[1]!].map(([, layer]) => [layer.kustomization.key, layer]));
  const layers: LayerModel[] = [];
  const pending = [cluster.layers[0]!];
  for (const layer of pending) {
    either.delete(layer.kustomization.key);
    const [old, own, other] = sides.map(
      (side) => new Map(side.get(layer.name)?.objects.map((each) => [each.key, each])),
    );
    const objects = [...new Map([...other!, ...own!])].flatMap(([key, object]) => {
      const bodies = [old, own, other].map((side) => side!.get(key)?.body);
      const isRemoved = bodies[0] && (!bodies[1] || !bodies[2]);
      return isRemoved ? [] : withBody(object, mergeValues(bodies[0], bodies[1], bodies[2]) as JsonObject);
    });
    layers.push({ ...layer, objects });
    for (const kustomization of objects) {
      const child = either.get(kustomization.key);
      if (child && either.delete(kustomization.key)) pending.push({ ...child, kustomization, parent: layer.name });
    }
  }
  const unseen = cluster.unseen.concat(theirs?.unseen.filter(({ layer }) => !sides[1]!.has(layer)) ?? []);
  return { ...cluster, ...clusterOf(cluster.name, layers, { ...cluster, unseen }) };
}
