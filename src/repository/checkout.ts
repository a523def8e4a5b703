import { FluxcdkError } from '../core/errors';
import { askGit, gitRootOf, ignoreTest, storedReader } from '../core/system/git';
import { displayPath } from '../core/system/paths';
import { filesOnDisk, type Files } from './files';
import type { Checkout } from './sources';

export const NO_WORK_TREE: Checkout = { urls: [], branches: [] };

/** Asks git about the clone at `root`, if it is the top of one. */
export function checkoutAt(root: string): Checkout {
  if (gitRootOf(root) !== root) return NO_WORK_TREE;
  const remotes = askGit(root, ['config', '--get-regexp', String.raw`^remote\..*\.url$`]);
  const head = askGit(root, ['symbolic-ref', '--quiet', '--short', 'refs/remotes/origin/HEAD']);
  return {
    urls: remotes.split('\n').flatMap((line) => line.split(' ')[1] ?? []),
    branches: head === '' ? ['main', 'master'] : [head.trim().replace(/^origin\//, '')],
  };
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
