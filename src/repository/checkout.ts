import { FluxcdkError } from '../core/errors';
import { memoize } from '../core/memoize';
import { once } from '../core/stored-kind';
import type { CommitFiles } from '../core/system/commit';
import { askGit, gitRootOf, ignoreTest, storedReader } from '../core/system/git';
import { displayPath } from '../core/system/paths';
import { filesOnDisk, isBelow, listingOf, type Files } from './files';

/** What is known of the clone that is being read. Git is asked only once a second source comes up. */
export type Checkout = () => {
  readonly urls: readonly string[];
  /** The branches that the working tree may stand for. */
  readonly branches: readonly string[];
};

/** Any other file, such as a generator's input, is fetched by itself. */
const LIKELY_READ = /(?:\.ya?ml|\.env|\.sourceignore|Kustomization)$/;

export const NO_WORK_TREE: Checkout = () => ({ urls: [], branches: [] });

/** Asks git about the clone at `root`, if it is the top of one. */
export function checkoutAt(root: string): Checkout {
  if (gitRootOf(root) !== root) return NO_WORK_TREE;
  return once(() => {
    const remotes = askGit(root, ['config', '--get-regexp', String.raw`^remote\..*\.url$`]);
    const head = askGit(root, ['symbolic-ref', '--quiet', '--short', 'refs/remotes/origin/HEAD']);
    return {
      urls: remotes.split('\n').flatMap((line) => line.split(' ')[1] ?? []),
      branches: head === '' ? ['main', 'master'] : [head.trim().replace(/^origin\//, '')],
    };
  });
}

/** A commit's files. Git is slow to start, so the first file that is read brings those around it along. */
export function filesInCommit(commit: CommitFiles): Files {
  const fetchAround = memoize((folder) =>
    commit.fetch(commit.names.filter((name) => isBelow(folder, name) && LIKELY_READ.test(name))),
  );
  const read = (file: string): Uint8Array => {
    if (file.includes('/')) fetchAround(file.slice(0, file.indexOf('/')));
    return commit.read(file);
  };
  return { list: listingOf(commit.names), read, submodules: () => commit.submodules };
}

/** A folder as a commit of all its changes would have it: without what git ignores, and with git's line endings. */
export function workTreeFiles(root: string): Files {
  const isIgnored = ignoreTest();
  if (gitRootOf(root) !== root && isIgnored(root)) {
    throw new FluxcdkError(
      `git ignores ${displayPath(root)}, so nothing in it reaches Flux. To check it anyway, copy it out of the repository.`,
    );
  }
  return filesOnDisk(root, { isIgnored, read: storedReader(root) });
}
