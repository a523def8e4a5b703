import * as fs from 'node:fs';
import * as path from 'node:path';
import { FluxcdkError } from '../core/errors';
import type { ClusterModel } from '../core/fleet';
import { commitFiles, type CommitFiles } from '../core/system/commit';
import { displayPath } from '../core/system/paths';
import { gitRootOf, ignoreTest, storedReader } from '../core/system/git';
import { isOutside } from './artifact';
import { Builder } from './builder';
import { runStepsSync } from './steps';
import { NO_WORK_TREE, checkoutAt, filesInCommit } from './checkout';
import type { Charts } from './charts/charts';
import { readCluster, type ClusterContext, type ClusterReading } from './cluster';
import {
  childOf,
  filesInMemory,
  filesOnDisk,
  isBelow,
  mounted,
  overlaid,
  withFiles,
  type Files,
  type MadeFile,
} from './files';
import type { InputOptions } from './inputs';
import type { BuildCache } from './kustomize';
import { SourceFolders, type SourceFolder } from './other-sources/folders';
import { OtherSources } from './other-sources/other-sources';
import { belowRoot, type RecordedCluster } from './recorded';
import { SourceFiles, type SourceFile } from './source-file';
import { Sources } from './sources';
import { STATE_FILE } from './state-file';

/** A file of an app's tree. One that comes with its objects is not parsed. */
export type TreeFile = MadeFile | Pick<MadeFile, 'path' | 'content'>;

/** The source in which an app's tree lies. */
export class AppSource {
  /** Its root on disk, unless `prefix` does not describe the folders there. */
  private readonly top: string | undefined;
  /** Where the paths of other sources' folders start from. */
  private readonly start: string;
  /** Whether it lacks files that Flux's will have, as the temporary root of a test does. */
  readonly isPartial: boolean;
  private readonly isIgnored?: (file: string) => boolean;
  private disk?: Files;
  private unwritten?: ClusterContext;
  /** What kustomize and helm have done for it. */
  readonly builds: BuildCache = new Map();
  private readonly opened = new Map<string, SourceFile>();

  /** `prefix` is where `root` lies in the source. An `outdir` is a stand-in, as is another folder that git does not track. */
  constructor(
    private readonly root: string,
    readonly prefix: string,
    is: 'project' | 'outdir' | 'other',
    private readonly folders: readonly SourceFolder[] = [],
    /** Locks to try in place of those on disk, by their absolute paths. */
    private readonly locks: readonly (readonly [file: string, text: string])[] = [],
  ) {
    const steps = prefix === '' ? [] : prefix.split('/');
    const isThere = prefix === '' || root.endsWith(path.sep + steps.join(path.sep));
    this.start = path.resolve(root, ...steps.map(() => '..'));
    this.top = isThere ? this.start : undefined;
    try {
      const isIgnored = ignoreTest();
      // A tree that git ignores reaches Flux in another way, with all its files.
      if (gitRootOf(root) !== undefined && !isIgnored(path.join(root, STATE_FILE))) this.isIgnored = isIgnored;
    } catch (error) {
      // Where git cannot be run, nothing is committed either.
      if (!(error instanceof FluxcdkError)) throw error;
    }
    this.isPartial = !isThere || is === 'outdir' || (is === 'other' && !this.isIgnored);
  }

  /** The files on disk with the app's laid over them. `isGone` names, from the app's root, those that synth deletes. */
  workTree(files: readonly TreeFile[], isGone: (file: string) => boolean): Files {
    const folder = this.top ?? this.root;
    const { isIgnored, prefix } = this;
    // Asking about synth's own files would only cost time.
    const own = new Set(isIgnored && files.map((file) => `${this.root}${path.sep}${file.path}`));
    const view = isIgnored && {
      isIgnored: (file: string) => !own.has(file) && isIgnored(file),
      read: storedReader(folder),
    };
    this.disk ??= withFiles(
      fs.existsSync(folder) ? filesOnDisk(folder, view) : filesInMemory(new Map()),
      folder,
      this.locks,
    );
    const isHidden = (file: string): boolean => isBelow(prefix, file) && isGone(file.slice(childOf(prefix, '').length));
    return this.over(this.disk, files, isHidden);
  }

  /** A commit with these of the app's files laid over it. `ofRoot` lists what it has below the app's root. */
  atCommit(commit: string, files: readonly TreeFile[], ofRoot?: () => CommitFiles): Files {
    const { root, top = root } = this;
    const listed = top === root && ofRoot ? ofRoot() : commitFiles(top, commit);
    return this.over(filesInCommit(listed), files);
  }

  /** As findings name a file of the source. */
  displayPathOf(file: string): string {
    return displayPath(this.placeOf(file));
  }

  private readonly placeOf = (file: string): string =>
    isOutside(file)
      ? path.resolve(this.start, file)
      : path.join(this.root, path.posix.relative(`/${this.prefix}`, `/${file}`));

  /** `base` starts at `top` or, without one, at the app's root. */
  private over(base: Files, files: readonly TreeFile[], isHidden?: (file: string) => boolean): Files {
    const placed = new Map(files.map((file) => [childOf(this.prefix, file.path), file]));
    const below = this.top === undefined ? mounted(base, this.prefix) : base;
    return { ...overlaid(below, placed, isHidden), isPartial: this.isPartial };
  }

  /** Reads clusters from these files as lint would. */
  reader(
    files: Files,
    options: Pick<InputOptions, 'keepsGenerated'> = {},
  ): (name: string, record: RecordedCluster) => ClusterReading {
    const context = this.contextOf(files, options);
    return (name, record) => {
      const recorded = belowRoot(record, this.prefix);
      return runStepsSync(readCluster(name, recorded.path, context, recorded), this.builds);
    };
  }

  /** The charts of a cluster whose own files are not made yet. `entry` is its folder, from the app's root. */
  chartsFor(cluster: ClusterModel, entry: string): Charts {
    const { chartsOf } = require('./charts/context') as typeof import('./charts/context');
    this.unwritten ??= this.contextOf(this.workTree([], () => false));
    const place = { entry: childOf(this.prefix, entry), home: this.prefix };
    return chartsOf(cluster, this.unwritten, { ...place, lookup: (id) => cluster.objects.get(id) });
  }

  private contextOf(files: Files, options: Pick<InputOptions, 'keepsGenerated'> = {}): ClusterContext {
    const { top, isIgnored, builds } = this;
    const sourceFiles = new SourceFiles(this.placeOf, files, this.opened);
    const folders = new SourceFolders(this.folders, this.start, files);
    const sources = new Sources(
      files,
      top !== undefined && isIgnored ? checkoutAt(top) : NO_WORK_TREE,
      new OtherSources(folders),
    );
    return { files, sources, cache: builds, builder: new Builder(sourceFiles, options) };
  }
}
