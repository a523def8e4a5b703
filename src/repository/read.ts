import * as fs from 'node:fs';
import * as path from 'node:path';
import { UsageError } from '../core/errors';
import type { Finding } from '../core/finding';
import type { ClusterModel, Fleet } from '../core/fleet';
import { memoize } from '../core/memoize';
import { isFolder, isInside, toPosix } from '../core/system/paths';
import { MissingToolError } from '../core/system/run';
import { Builder } from './builder';
import type { RepositoryOptions } from './options';
import { runSteps, runStepsSync, type Steps } from './steps';
import { checkoutAt, workTreeFiles } from './checkout';
import { readCluster, type ClusterReading } from './cluster';
import {
  clusterNames,
  entriesFurtherDown,
  findEntries,
  findRoot,
  noClusterError,
  realPath,
  resolveEntry,
} from './entries';
import { isBelow, typeOf, type Files } from './files';
import { checkRoot } from './other-root';
import type { BuildCache } from './kustomize';
import { SourceFolders, sourceFolders } from './other-sources/folders';
import { OtherSources } from './other-sources/other-sources';
import { Remotes } from './other-sources/remotes';
import { unusedFolders } from './other-sources/unused';
import { filesRead, provenanceOf } from './provenance';
import { recordedClusters } from './recorded';
import { loadSettings, treeRootOf, type Settings } from './settings/settings';
import { SourceFiles, type SourceFile } from './source-file';
import { Sources } from './sources';

export interface ReadOptions extends RepositoryOptions {
  readonly signal?: AbortSignal;
  /**
   * Stands in for the folder at `root`.
   * @default the files on disk, but for those that git ignores
   */
  readonly files?: Files;
  /**
   * Lets several readings share their builds and what they fetch.
   * @default a cache of this reading's own
   */
  readonly builds?: BuildCache;
  /**
   * What to call the cluster of each entry.
   * @default after its folder
   */
  readonly names?: readonly string[];
}

export interface Repository {
  readonly fleet: Fleet;
  /** What keeps a layer from being built. */
  readonly findings: Finding[];
  readonly root: string;
}

/** Reads a Flux repository as its controllers would. It changes nothing, and reads only the root and the sources that it is given. */
export async function readRepository(options: ReadOptions = {}): Promise<Repository> {
  const root = rootOf(options);
  const { builds = new Map() } = options;
  options.signal?.throwIfAborted();
  const files = options.files ?? workTreeFiles(root);
  const read = (remotes?: Remotes): Promise<ClusterReading[]> => {
    const clusters = clustersOf(root, files, { ...options, builds }, remotes);
    const started = clusters.map((steps) => runSteps(steps, builds, options.signal));
    return Promise.all(started).finally(() => Promise.allSettled(started));
  };
  const readings = await (options.network ? Remotes.sharedBy(builds).supply(read, options.signal) : read());
  if (readings.some(({ cluster }) => cluster.unseen.some(({ missingTool }) => missingTool === 'kustomize'))) {
    throw new MissingToolError('kustomize');
  }
  return repositoryOf(root, readings, options);
}

/** The same for code that cannot wait. Without kustomize it lists under `unseen` what only that can build. */
export function readRepositorySync(options: Pick<ReadOptions, 'root' | 'entries' | 'files'> = {}): Repository {
  const root = rootOf(options);
  const clusters = clustersOf(root, options.files ?? workTreeFiles(root), options);
  const readings = clusters.map((steps) => runStepsSync(steps));
  return repositoryOf(root, readings, options);
}

/** The settings for a repository: the nearest from the working directory, else those of the app that wrote its tree. */
export function settingsFor(root: string, clusters: readonly ClusterModel[]): Settings {
  return settingsAt(root, clusters.flatMap((cluster) => provenanceOf(cluster).appRoot ?? [])[0]);
}

/** Warns of the folders that stand for no source. The settings may be for other clusters than the ones named. */
export function unusedSources(root: string, clusters: readonly ClusterModel[], options: ReadOptions): Finding[] {
  const folders = sourceFolders(settingsFor(root, clusters), options.sources);
  return unusedFolders(options.entries?.length ? folders.filter(({ file }) => !file) : folders, clusters);
}

function settingsAt(root: string, app: string | undefined): Settings {
  const isOwn = isInside(root, process.cwd()) || isInside(root, homeFolder());
  const nearest = loadSettings(isOwn ? process.cwd() : root);
  return nearest.file === undefined && app !== undefined ? loadSettings(path.join(root, app)) : nearest;
}

/** Where the search for a repository starts: in the setting `fluxcdk.root`, else in the working directory. */
function homeFolder(): string {
  const settings = loadSettings();
  return realPath(settings.root === undefined ? process.cwd() : treeRootOf(settings));
}

export function rootOf({ root, entries = [], files }: ReadOptions): string {
  const [first] = entries;
  const folder = realPath(
    path.resolve(root ?? findRoot(first !== undefined && fs.existsSync(first) ? first : homeFolder())),
  );
  if (files || isFolder(folder)) return folder;
  throw new UsageError(`The root ${root} is not a folder.`);
}

const opened = new WeakMap<BuildCache, (root: string) => Map<string, SourceFile>>();

/** Readings that share their builds, as the two sides of a diff do, also parse an unchanged file once. */
function openedBy(root: string, builds: BuildCache = new Map()): Map<string, SourceFile> {
  const byRoot = opened.get(builds) ?? memoize(() => new Map<string, SourceFile>());
  opened.set(builds, byRoot);
  return byRoot(root);
}

function clustersOf(root: string, files: Files, options: ReadOptions, remotes?: Remotes): Steps<ClusterReading>[] {
  const cwd = options.root === undefined ? homeFolder() : root;
  const start = isInside(root, cwd) ? toPosix(path.relative(root, cwd)) : '';
  const named = [...new Set(options.entries?.map((entry) => resolveEntry(files, root, entry)))];
  const generated = (): string[] => recordedClusters(files, root, start).map((cluster) => cluster.path);
  const isFolder = (entry: string): boolean => typeOf(files, entry) === 'folder';
  const found =
    named.length > 0 ? named : [...new Set([...findEntries(files, start), ...generated().filter(isFolder)])];
  const entries = found.length > 0 ? found : entriesFurtherDown(files, start);
  if (entries.length === 0) throw noClusterError(files, root);
  const sourceFiles = new SourceFiles((file) => path.resolve(root, file), files, openedBy(root, options.builds));
  const builder = new Builder(sourceFiles, { network: options.network });
  const records = entries.map((entry) => recordedClusters(files, root, entry).find((each) => each.path === entry));
  const settings = settingsAt(root, records.find((record) => record !== undefined)?.root);
  const folders = new SourceFolders(sourceFolders(settings, options.sources), root, files);
  const sources = new Sources(files, checkoutAt(root), new OtherSources(folders, remotes));
  const context = { files, builder, cache: options.builds, sources };
  return (options.names ?? clusterNames(entries)).map((name, index) =>
    readCluster(name, entries[index] ?? '', context, records[index]),
  );
}

function repositoryOf(root: string, readings: readonly ClusterReading[], options: ReadOptions): Repository {
  // A folder such as clusters/base is a part of other clusters, and not one itself.
  const isPartOf = (part: ClusterReading, whole: ClusterReading): boolean =>
    whole !== part && filesRead(whole.cluster).some((file) => isBelow(part.cluster.provenance.entry, file));
  const isShared = (reading: ClusterReading): boolean =>
    !reading.isDescribed && readings.some((other) => isPartOf(reading, other) && !isPartOf(other, reading));
  const kept = options.entries?.length ? readings : readings.filter((reading) => !isShared(reading));
  const clusters = kept.map(({ cluster }) => cluster);
  if (options.root === undefined) checkRoot(root, clusters);
  return {
    fleet: { clusters },
    findings: [...unusedSources(root, clusters, options), ...kept.flatMap(({ findings }) => findings)],
    root,
  };
}
