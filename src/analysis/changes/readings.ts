import * as path from 'node:path';
import { FluxcdkError, UsageError } from '../../core/errors';
import type { ClusterModel, Unseen } from '../../core/fleet';
import { folderOf } from '../../repository/build';
import { clusterNames, resolveEntry } from '../../repository/entries';
import { filesBelow, type Files } from '../../repository/files';
import { readRepository, type ReadOptions, type Repository } from '../../repository/read';
import type { Versions } from './charts/selection';
import { withFailuresExplained } from './failures';

function entryOf({ layers: [entry] }: ClusterModel): string {
  return entry?.path === '.' ? '' : (entry?.path ?? '');
}

/** Git cannot store an empty folder, so for Flux it is not there. */
function holdsFiles(files: Files, folder: string): boolean {
  return !filesBelow(files, folder).next().done;
}

function resolveOnEitherSide(sides: readonly [Files, Files], root: string, entry: string): string {
  try {
    return resolveEntry(sides[1], root, entry);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return resolveEntry(sides[0], root, entry);
  }
}

function clustersOf(repository: Repository): Map<string, ClusterModel> {
  return new Map(withFailuresExplained(repository).map((cluster) => [entryOf(cluster), cluster]));
}

/** Once a cluster's own Kustomization points elsewhere, Flux prunes all that is not there, whatever the entry holds. */
function redirection(before: ClusterModel | undefined, after: ClusterModel): Unseen[] {
  const [old, next] = [before?.layers[0], after.layers[0]];
  if (!old || !next) return [];
  const folder = folderOf(next.kustomization);
  if (folder === folderOf(old.kustomization) || folder === entryOf(after)) return [];
  const description = `It now points Flux at ./${folder}, and prunes whatever is not there.`;
  return [{ layer: next.name, cause: 'other-source', description, subject: folder, origin: next.kustomization.origin }];
}

/** Reads the same clusters from two versions of a repository's files. */
export async function readVersions(
  sides: readonly [before: Files, after: Files],
  root: string,
  options: ReadOptions,
): Promise<Versions[]> {
  const shared = { ...options, builds: new Map() };
  const read = async (files: Files, entries: readonly string[]) =>
    clustersOf(
      await readRepository({ ...shared, files, root, entries: entries.map((entry) => path.join(root, entry)) }),
    );

  const named = options.entries?.map((entry) => resolveOnEitherSide(sides, root, entry)) ?? [];
  const none = new Map<string, ClusterModel>();
  let complaint: unknown;
  const discover = (files: Files) =>
    readRepository({ ...shared, files }).then(clustersOf, (error: unknown) => {
      if (!(error instanceof FluxcdkError)) throw error;
      // Its message names a file, which may be sound in the working tree.
      if (!(error instanceof UsageError))
        throw files === sides[0] ? new FluxcdkError(`In the base, ${error.message}`) : error;
      complaint = error;
      return none;
    });
  const found = named.length > 0 ? [] : [await discover(sides[0]), await discover(sides[1])];
  const entries = [...new Set([...named, ...found.flatMap((clusters) => [...clusters.keys()]).sort()])];
  if (entries.length === 0) throw complaint;

  // A folder that no longer looks like a cluster is still what Flux syncs.
  const [before, after] = await Promise.all(
    sides.map(async (files, side) => {
      const known = found[side] ?? none;
      const missing = entries.filter((entry) => !known.has(entry) && holdsFiles(files, entry));
      return missing.length > 0 ? new Map([...known, ...(await read(files, missing))]) : known;
    }),
  );
  return clusterNames(entries).map((name, index): Versions => {
    const [old, next] = [before, after].map((clusters) => clusters?.get(entries[index] ?? ''));
    if (!old && !next) throw new UsageError(`There are no files in ${entries[index]}, nor were there in the base.`);
    return [old && { ...old, name }, next && { ...next, name, unseen: [...next.unseen, ...redirection(old, next)] }];
  });
}
