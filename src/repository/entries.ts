import * as fs from 'node:fs';
import * as path from 'node:path';
import { KUSTOMIZATION } from '../flux/kinds';
import { UsageError } from '../core/errors';
import { formatId, isKind } from '../core/identity';
import type { Manifest } from '../core/manifest';
import { gitRootOf } from '../core/system/git';
import { displayPath, findUp, isInside, toPosix } from '../core/system/paths';
import { readManifests } from '../core/yaml/manifests';
import { instancePaths } from './bootstrap';
import { folderOf } from './build';
import { childOf, clampPath, filesBelow, isBelow, nameOf, parentOf, textOf, typeOf, type Files } from './files';
import { sourceIdOf } from './sources';

/** The top of the git work tree around `start`; outside git, the nearest folder that holds `clusters`. */
export function findRoot(start: string = process.cwd()): string {
  return gitRootOf(start) ?? findUp(start, 'clusters') ?? process.cwd();
}

const isSkipped = (name: string): boolean => name.startsWith('.') || name === 'node_modules';

function subfolders(files: Files, folder: string): string[] {
  const names = [...files.list(folder)].flatMap(([name, type]) =>
    type === 'folder' && !isSkipped(name) ? [name] : [],
  );
  return names.sort().map((name) => childOf(folder, name));
}

/** The folders below one in which `flux bootstrap` has been run. */
function bootstrapped(files: Files, folder: string): string[] {
  const syncs = [...filesBelow(files, folder, isSkipped)].filter((file) => file.endsWith('flux-system/gotk-sync.yaml'));
  return syncs.map((file) => parentOf(parentOf(file))).sort();
}

/** The paths that a Flux Operator instance syncs, or a Kustomization that lies there together with its source. */
function selfManaged(files: Files): string[] {
  const yamlBelow = (folder: string): string[] =>
    [...filesBelow(files, folder, isSkipped)].filter((file) => /\.ya?ml$/.test(file));
  const objectsIn = (file: string): Manifest[] => readManifests(files.read(file), file).manifests;
  const paths = yamlBelow('').flatMap((file) => {
    const text = textOf(files.read(file));
    if (/FluxInstance|flux-instance/.test(text) && text.includes('sync:')) return instancePaths(objectsIn(file));
    // Parsing every file would take as long as the rest of the work.
    const isAround = (folder: string): boolean => folder !== '' && isBelow(folder, file);
    const written = [...text.matchAll(/\bpath: *["']?([^\s"',}]+)/g)].map(([, folder = '']) => clampPath(folder));
    if (!written.some(isAround)) return [];
    return objectsIn(file)
      .filter((object) => isKind(object.id, KUSTOMIZATION) && isAround(folderOf(object)))
      .filter((own) =>
        yamlBelow(folderOf(own))
          .flatMap(objectsIn)
          .some(({ key }) => key === formatId(sourceIdOf(own))),
      )
      .map(folderOf);
  });
  return [...new Set(paths)].filter((entry) => typeOf(files, entry) === 'folder').sort();
}

/**
 * The default entries: each `clusters/*` of the nearest folder from `start` upwards that has any, or else wherever
 * Flux's own files point. The list may be empty.
 */
export function findEntries(files: Files, start = ''): string[] {
  for (let folder = start; ; folder = parentOf(folder)) {
    const clusters = subfolders(files, childOf(folder, 'clusters'));
    // A folder may group clusters, as in clusters/production/europe.
    const entries = clusters.flatMap((cluster) => {
      const nested = bootstrapped(files, cluster);
      if (nested.length > 0) return nested.includes(cluster) ? [cluster] : nested;
      return filesBelow(files, cluster).next().done ? [] : [cluster];
    });
    if (entries.length > 0) return entries;
    if (folder === '') break;
  }
  const entries = bootstrapped(files, '');
  return entries.length > 0 ? entries : selfManaged(files);
}

/** An entry as it was typed, from the working directory or from the root, as a path below the root. */
export function resolveEntry(files: Files, root: string, entry: string): string {
  const candidates = [path.resolve(entry), path.resolve(root, entry)].map(realPath);
  const inside = candidates
    .filter((folder) => isInside(root, folder))
    .map((folder) => toPosix(path.relative(root, folder)));
  const found = inside.find((folder) => typeOf(files, folder) === 'folder');
  if (found !== undefined) return found;
  if (inside.some((file) => typeOf(files, file) === 'file')) {
    throw new UsageError(`${entry} is a file. An entry is the folder that Flux syncs for one cluster.`);
  }
  if (candidates.some((folder) => !isInside(root, folder) && fs.existsSync(folder))) {
    throw new UsageError(`${entry} is outside the repository's root, ${displayPath(root)}. Name the root with --root.`);
  }
  if (inside.some((folder) => files.isIgnored?.(folder))) {
    throw new UsageError(`git ignores ${entry}, so nothing in it reaches Flux.`);
  }
  throw new UsageError(`There is no folder ${entry} in ${displayPath(root)}.`);
}

export function realPath(folder: string): string {
  return fs.existsSync(folder) ? fs.realpathSync.native(folder) : folder;
}

/** A cluster is called by its entry's folder, or by its whole path if another entry's folder has the same name. */
export function clusterNames(entries: readonly string[]): string[] {
  const names = entries.map((entry) => nameOf(entry) || 'cluster');
  return names.map((name, i) => (names.indexOf(name) === names.lastIndexOf(name) ? name : (entries[i] ?? name)));
}
