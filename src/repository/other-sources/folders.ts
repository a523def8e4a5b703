import * as path from 'node:path';
import { hideCredentials } from '../../core/credentials';
import { UsageError } from '../../core/errors';
import type { ObjectId } from '../../core/identity';
import { memoize } from '../../core/memoize';
import { gitRootOf, ignoreTest } from '../../core/system/git';
import { isFolder, isInside, realPathOf, toPosix } from '../../core/system/paths';
import { artifactAt, type Artifact } from '../artifact';
import { workTreeFiles } from '../checkout';
import { filesOnDisk, subtree, typeOf, type Files } from '../files';
import type { Settings } from '../settings/settings';
import { repositoryKey } from './address';

/** A local folder that stands for a source. */
export interface SourceFolder {
  /** A URL, or `Kind/namespace/name`. */
  readonly selector: string;
  readonly folder: string;
  /** The settings that name it, unless `--source` does. */
  readonly file?: string;
}

/** Those of `--source` come first. */
export function sourceFolders(settings: Settings, given: Readonly<Record<string, string>> = {}): SourceFolder[] {
  const named = Object.entries(given).map(([selector, written]) => {
    // A shell leaves a tilde after an equals sign as it is.
    const folder = written.replace(/^~(?=\/|$)/, () => (require('node:os') as typeof import('node:os')).homedir());
    if (isFolder(folder)) return { selector, folder: path.resolve(folder) };
    throw new UsageError(`--source ${hideCredentials(selector)}: ${written} is not a folder.`);
  });
  const { folder: home, file, sources } = settings;
  const set = Object.entries(sources).map(([selector, each]) => ({ selector, folder: path.resolve(home, each), file }));
  return [...named, ...set];
}

export const selectorOf = ({ kind, namespace, name }: ObjectId): string => `${kind}/${namespace}/${name}`;

/** How well a selector fits a source, if it does: by its name, by its very URL, or by another spelling of that. */
export function fit(selector: string, id: ObjectId | undefined, url: string | undefined): number {
  if (id && selector === selectorOf(id)) return 3;
  if (url === undefined || selector.startsWith('oci://') !== url.startsWith('oci://')) return 0;
  return selector === url ? 2 : Number(repositoryKey(selector) === repositoryKey(url));
}

/** Reads the folders that stand for sources, beside one version of the repository at `root`. */
export class SourceFolders {
  constructor(
    private readonly all: readonly SourceFolder[],
    private readonly root: string,
    private readonly files: Files,
  ) {}

  find(id: ObjectId | undefined, url: string | undefined): SourceFolder | undefined {
    const fitting = this.all.filter(({ selector }) => fit(selector, id, url) > 0);
    const rank = ({ selector, file }: SourceFolder): number => fit(selector, id, url) + (file === undefined ? 3 : 0);
    return fitting.sort((a, b) => rank(b) - rank(a))[0];
  }

  /** Its files, unless it is not there. A folder of the repository is as this version has it. */
  readonly read = memoize((written: string): Artifact | undefined => {
    const [root, folder] = [realPathOf(this.root), realPathOf(written)];
    const place = toPosix(path.relative(root, folder));
    const isIgnored = gitRootOf(folder) !== folder && isFolder(folder) && ignoreTest()(folder);
    const isOwn =
      isInside(root, folder) && !this.files.isPartial && !isIgnored && gitRootOf(folder) === gitRootOf(root);
    if (!isFolder(folder) && !(isOwn && typeOf(this.files, place) === 'folder')) return undefined;
    if (isOwn) return artifactAt(subtree(this.files, place), place);
    return { ...artifactAt(isIgnored ? filesOnDisk(folder) : workTreeFiles(folder), place), isOther: true };
  });
}
