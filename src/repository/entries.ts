import * as fs from 'node:fs';
import * as path from 'node:path';
import { KUSTOMIZATION } from '../flux/kinds';
import { UsageError } from '../core/errors';
import { FLUX_NAMESPACE } from '../core/fleet';
import { formatId, isKind } from '../core/identity';
import { listAt, stringAt, type JsonValue } from '../core/json';
import type { Manifest } from '../core/manifest';
import { once } from '../core/stored-kind';
import { gitRootOf } from '../core/system/git';
import { displayPath, findUp, isInside, toPosix } from '../core/system/paths';
import { readManifests } from '../core/yaml/manifests';
import { instancePaths } from './bootstrap';
import { folderOf } from './build';
import { childOf, clampPath, filesBelow, isBelow, nameOf, parentOf, textOf, typeOf, type Files } from './files';
import { kustomizationFilesIn } from './paths';
import { sourceIdOf } from './sources';
import { STATE_FILE, readState } from './state-file';

/** The top of the git work tree around `start`; outside git, the nearest folder that holds `clusters`. */
export function findRoot(start: string = process.cwd()): string {
  const top = gitRootOf(start) ?? findUp(start, 'clusters') ?? process.cwd();
  const tree = findUp(start, STATE_FILE);
  return (tree !== undefined && tree !== top && isInside(top, tree) && pushedFolder(tree)) || top;
}

/** The folder that `flux push artifact` is given, where synth has recorded one for all the clusters of a tree. */
function pushedFolder(tree: string): string | undefined {
  const [prefix, ...others] = new Set(Object.values(readState(tree).clusters).map(({ pathPrefix }) => pathPrefix));
  if (prefix === undefined || others.length > 0) return undefined;
  const folder = path.resolve(tree, path.posix.relative(`/${prefix}`, '/'));
  return path.resolve(folder, prefix) === tree ? folder : undefined;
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
  // A copy of the tree, such as a second work tree inside the first, still syncs the original.
  const isCopy = (file: string): boolean =>
    syncs.some((other) => file.endsWith(`/${other}`)) && !textOf(files.read(file)).includes(parentOf(parentOf(file)));
  return syncs.flatMap((file) => (isCopy(file) ? [] : parentOf(parentOf(file)))).sort();
}

const yamlBelow = (files: Files, folder: string): string[] =>
  [...filesBelow(files, folder, isSkipped)].filter((file) => /\.ya?ml$/.test(file));

const filesWith = (files: Files, folder: string, text: string): string[] =>
  yamlBelow(files, folder).filter((file) => textOf(files.read(file)).includes(text));

const usesFlux = (files: Files, folders: readonly string[]): boolean =>
  folders.some((folder) => filesWith(files, folder, '.fluxcd.').length > 0);

/** What an instance or a Kustomization called flux-system syncs. Often only a patch tells, and that may lie anywhere. */
function syncedPaths(files: Files): string[] {
  const paths = filesWith(files, '', 'clusters/').flatMap((file) => {
    const objects = readManifests(files.read(file), file).manifests;
    const own = objects.filter(({ id }) => isKind(id, KUSTOMIZATION) && id.name === FLUX_NAMESPACE);
    const patches = objects.flatMap(({ body }) => listAt(body, 'patches'));
    // A patch that sets the path of the cluster's own Kustomization names the folder that it is in.
    const folder = parentOf(file).replace(/\/flux-system$/, '');
    const isOwn = (patch: JsonValue): boolean =>
      JSON.stringify(patch).includes(FLUX_NAMESPACE) && (stringAt(patch, 'patch') ?? '').includes(folder);
    return [...instancePaths(objects), ...own.map(folderOf), ...(patches.some(isOwn) ? [folder] : [])];
  });
  return [...new Set(paths)].filter((entry) => typeOf(files, entry) === 'folder').sort();
}

/** The paths that a Flux Operator instance syncs, or a Kustomization that lies there together with its source. */
function selfManaged(files: Files): string[] {
  const objectsIn = (file: string): Manifest[] => readManifests(files.read(file), file).manifests;
  const paths = yamlBelow(files, '').flatMap((file) => {
    const text = textOf(files.read(file));
    if (/FluxInstance|flux-instance/.test(text) && text.includes('sync:')) return instancePaths(objectsIn(file));
    // Parsing every file would take as long as the rest of the work.
    const isAround = (folder: string): boolean => folder !== '' && isBelow(folder, file);
    const written = [...text.matchAll(/\bpath: *["']?([^\s"',}]+)/g)].map(([, folder = '']) => clampPath(folder));
    if (!written.some(isAround)) return [];
    return objectsIn(file)
      .filter((object) => isKind(object.id, KUSTOMIZATION) && isAround(folderOf(object)))
      .filter((own) =>
        yamlBelow(files, folderOf(own))
          .flatMap(objectsIn)
          .some(({ key }) => key === formatId(sourceIdOf(own))),
      )
      .map(folderOf);
  });
  return [...new Set(paths)].filter((entry) => typeOf(files, entry) === 'folder').sort();
}

/** Each `clusters/*` of a folder. One may also group clusters, as in clusters/production/europe. */
function clustersIn(files: Files, folder: string): string[] {
  const synced = once(() => syncedPaths(files));
  return subfolders(files, childOf(folder, 'clusters')).flatMap((cluster) => {
    const mayGroup = ![...files.list(cluster).keys()].some((name) => /\.ya?ml$/.test(name));
    const nested = bootstrapped(files, cluster);
    if (mayGroup && !nested.includes(cluster)) nested.push(...synced().filter((entry) => isBelow(cluster, entry)));
    if (nested.length > 0) return nested.includes(cluster) ? [cluster] : [...new Set(nested)].sort();
    // Terraform and the like have their clusters there too.
    return [...filesBelow(files, cluster)].some((file) => /\.ya?ml$|\/Kustomization$/.test(file)) ? [cluster] : [];
  });
}

/** The last resort: each `clusters/*` one or two folders down that has to do with Flux, as in deploy/clusters/production. */
export function entriesFurtherDown(files: Files, start: string): string[] {
  const children = subfolders(files, start);
  const levels = [children, children.flatMap((folder) => subfolders(files, folder))];
  const entries = levels.map((folders) => folders.flatMap((folder) => clustersIn(files, folder)));
  return entries.find((level) => usesFlux(files, level)) ?? [];
}

/** Names the folders with the topmost Kustomizations, which are the likeliest entries. */
export function noClusterError(files: Files, root: string): UsageError {
  const folders = filesWith(files, '', `${KUSTOMIZATION.group}/v`).map((file) =>
    parentOf(file).replace(/(?:^|\/)flux-system$/, ''),
  );
  const depthOf = (folder: string): number => (folder === '' ? 0 : folder.split('/').length);
  const least = Math.min(...folders.map(depthOf));
  const topmost = [...new Set(folders.filter((folder) => depthOf(folder) === least))].sort().slice(0, 5);
  const guess = topmost.map((folder) => displayPath(path.join(root, folder))).join(', ');
  return new UsageError(
    `Found no cluster in ${displayPath(root)}: there is no clusters/<name> folder with YAML. Name the folder that Flux syncs, which is the --path of \`flux bootstrap\`.` +
      (guess && `\nThe topmost Flux Kustomizations are in ${guess}.`),
  );
}

/**
 * The default entries: each `clusters/*` of the nearest folder from `start` upwards that has any, or else wherever
 * Flux's own files point. The list may be empty.
 */
export function findEntries(files: Files, start = ''): string[] {
  for (let folder = start; ; folder = parentOf(folder)) {
    const entries = clustersIn(files, folder);
    if (entries.some((entry) => bootstrapped(files, entry).length > 0)) return entries;
    // A hub that is bootstrapped elsewhere may apply these folders, and they are then parts of it.
    if (entries.length > 0)
      return [...entries, ...bootstrapped(files, folder), ...(usesFlux(files, entries) ? [] : selfManaged(files))];
    if (folder === '') break;
  }
  const entries = bootstrapped(files, '');
  return entries.length > 0 ? entries : selfManaged(files);
}

/** The clusters in the root or in a folder `clusters`, unless anything says that Flux syncs that folder itself. */
function clustersHeldBy(files: Files, folder: string): string[] {
  if ((folder !== '' && nameOf(folder) !== 'clusters') || kustomizationFilesIn(files, folder).length > 0) return [];
  const below = findEntries(files, parentOf(folder)).filter((entry) => isBelow(folder, entry));
  const own = filesWith(files, folder, `${KUSTOMIZATION.group}/v`).filter((file) => parentOf(file) === folder);
  const isSynced = [...bootstrapped(files, folder), ...selfManaged(files)].includes(folder);
  return own.length === 0 && !isSynced && usesFlux(files, below) ? below : [];
}

/** An entry as it was typed, from the working directory or from the root, as a path below the root. */
export function resolveEntry(files: Files, root: string, entry: string): string {
  const candidates = [path.resolve(entry), path.resolve(root, entry)].map(realPath);
  const inside = candidates
    .filter((folder) => isInside(root, folder))
    .map((folder) => toPosix(path.relative(root, folder)));
  const found = inside.find((folder) => typeOf(files, folder) === 'folder');
  const held = found === undefined ? [] : clustersHeldBy(files, found);
  if (held[0] !== undefined) {
    throw new UsageError(
      `${entry} holds clusters, such as ${held[0]}. Name the folder that Flux syncs for one of them. For all, name none, and run in the repository or pass it as --root.`,
    );
  }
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
  return names.map((name, i) => (names.indexOf(name) === names.lastIndexOf(name) ? name : entries[i] || '.'));
}
