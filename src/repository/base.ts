import { FluxcdkError } from '../core/errors';
import { commitFiles, commitOf } from '../core/system/commit';
import { runGit } from '../core/system/git';
import { displayPath } from '../core/system/paths';
import { filesInCommit } from './checkout';
import { filesInMemory, type Files } from './files';

/** The version of a repository that a change is compared with. */
export interface Base {
  /** There is none for `HEAD` before the first commit. */
  readonly commit?: string;
  /** What it has below the root. */
  readonly files: Files;
}

export function readBase(root: string, ref: string): Base {
  const probe = runGit(root, ['rev-parse', '--is-shallow-repository']);
  if (probe.status !== 0) {
    throw new FluxcdkError(
      `The base is a git commit, but git cannot read ${displayPath(root)}: ${probe.stderr.trim()}`,
    );
  }
  const commit = commitOf(root, ref);
  if (commit) return { commit, files: filesInCommit(commitFiles(root, commit)) };
  if (ref === 'HEAD') return { files: filesInMemory(new Map()) };

  const isShallow = probe.stdout.toString().trim() === 'true';
  const advice = isShallow ? 'This clone is shallow: fetch that commit first.' : 'Name a branch, a tag or a commit.';
  throw new FluxcdkError(`The base ${JSON.stringify(ref)} is not a commit in this repository. ${advice}`);
}
