import * as fs from 'node:fs';
import * as path from 'node:path';
import { UsageError } from '../core/errors';
import type { Finding } from '../core/finding';
import type { Fleet } from '../core/fleet';
import { displayPath, isInside, toPosix } from '../core/system/paths';
import { MissingToolError } from '../core/system/run';
import { Builder, type Steps } from './builder';
import { NO_WORK_TREE, checkoutAt, workTreeFiles } from './checkout';
import { readCluster, type ClusterReading } from './cluster';
import { clusterNames, findEntries, findRoot, realPath, resolveEntry } from './entries';
import { filesOnDisk, isBelow, typeOf, type Files } from './files';
import { Kustomize, type BuildCache } from './kustomize';
import { recordedClusters } from './recorded';
import { SourceFiles } from './source-file';
import { Sources, type Checkout } from './sources';

export interface ReadOptions {
  /**
   * The root of Flux's source, against which each `spec.path` resolves.
   * @default the top of the git work tree
   */
  readonly root?: string;
  /**
   * For each cluster, the folder that Flux syncs, from the working directory or from the root.
   * @default each `clusters/*`
   */
  readonly entries?: readonly string[];
  /**
   * Lets kustomize fetch remote bases.
   * @default false
   */
  readonly network?: boolean;
  readonly signal?: AbortSignal;
  /**
   * Stands in for the folder at `root`.
   * @default the files on disk, but for those that git ignores
   */
  readonly files?: Files;
  /**
   * Lets several readings share their builds.
   * @default a cache of this reading's own
   */
  readonly builds?: BuildCache;
}

export interface Repository {
  readonly fleet: Fleet;
  /** What keeps a layer from being built. */
  readonly findings: Finding[];
  readonly root: string;
}

/** Reads a Flux repository as its controllers would. It changes nothing, and reads nothing outside the root. */
export async function readRepository(options: ReadOptions = {}): Promise<Repository> {
  const root = rootOf(options);
  const kustomize = new Kustomize(options.builds ?? new Map(), options.signal);
  const run = async (steps: Steps<ClusterReading>): Promise<ClusterReading> => {
    let step = steps.next();
    while (!step.done) step = steps.next(await Promise.all(step.value.map((job) => kustomize.build(job))));
    return step.value;
  };
  options.signal?.throwIfAborted();
  const clusters = clustersOf(root, options.files ?? workTreeFiles(root), checkoutAt(root), options);
  const readings = await Promise.all(clusters.map(run)).finally(() => kustomize.close());
  if (readings.some(({ cluster }) => cluster.unseen.some(({ missingTool }) => missingTool === 'kustomize'))) {
    throw new MissingToolError('kustomize');
  }
  return repositoryOf(root, readings, options);
}

/** The same without running any program. A layer that only kustomize can build is `unseen`, with the cause `patches`. */
export function readPlainRepository(options: Pick<ReadOptions, 'root' | 'entries' | 'files'> = {}): Repository {
  const root = rootOf(options);
  const readings = clustersOf(root, options.files ?? filesOnDisk(root), NO_WORK_TREE, options).map((steps) => {
    let step = steps.next();
    while (!step.done) step = steps.next([]);
    return step.value;
  });
  return repositoryOf(root, readings, options);
}

export function rootOf({ root, entries = [], files }: ReadOptions): string {
  const [first] = entries;
  const folder = realPath(
    path.resolve(root ?? findRoot(first !== undefined && fs.existsSync(first) ? first : undefined)),
  );
  if (files || fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return folder;
  throw new UsageError(`The root ${root} is not a folder.`);
}

function clustersOf(root: string, files: Files, checkout: Checkout, options: ReadOptions): Steps<ClusterReading>[] {
  const cwd = realPath(process.cwd());
  const start = options.root === undefined && isInside(root, cwd) ? toPosix(path.relative(root, cwd)) : '';
  const named = [...new Set(options.entries?.map((entry) => resolveEntry(files, root, entry)))];
  const generated = (): string[] => recordedClusters(files, root, start).map((cluster) => cluster.path);
  const isFolder = (entry: string): boolean => typeOf(files, entry) === 'folder';
  const entries =
    named.length > 0 ? named : [...new Set([...findEntries(files, start), ...generated().filter(isFolder)])];
  if (entries.length === 0) {
    throw new UsageError(
      `Found no cluster in ${displayPath(root)}: there is no clusters/<name> folder. Name the folder that Flux syncs, which is the --path of \`flux bootstrap\`.`,
    );
  }
  const builder = new Builder(new SourceFiles(root), options.network ?? false);
  const context = { root, files, builder, sources: new Sources(files, checkout) };
  return clusterNames(entries).map((name, index) => readCluster(name, entries[index] ?? '', context));
}

function repositoryOf(root: string, readings: readonly ClusterReading[], { entries = [] }: ReadOptions): Repository {
  // A folder such as clusters/base is a part of other clusters, and not one itself.
  const isPartOf = (part: ClusterReading, whole: ClusterReading): boolean =>
    whole !== part && [...whole.files].some((file) => isBelow(part.entry, file));
  const isShared = (reading: ClusterReading): boolean =>
    !reading.isDescribed && readings.some((other) => isPartOf(reading, other) && !isPartOf(other, reading));
  const clusters = entries.length > 0 ? readings : readings.filter((reading) => !isShared(reading));
  return {
    fleet: { clusters: clusters.map(({ cluster }) => cluster) },
    findings: clusters.flatMap(({ findings }) => findings),
    root,
  };
}
