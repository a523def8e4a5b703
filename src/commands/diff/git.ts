import { FluxcdkError } from '../../core/errors';
import { commitOf } from '../../core/system/commit';
import { runGit } from '../../core/system/git';
import { displayPath } from '../../core/system/paths';

/** The commit that a ref names. There is none for `HEAD` before the first commit. */
export async function resolveCommit(root: string, ref: string): Promise<string | undefined> {
  const probe = runGit(root, ['rev-parse', '--is-shallow-repository']);
  if (probe.status !== 0) {
    throw new FluxcdkError(
      `diff compares with a git commit, but git cannot read ${displayPath(root)}: ${probe.stderr.trim()}`,
    );
  }
  const commit = commitOf(root, ref);
  if (commit || ref === 'HEAD') return commit;

  const isShallow = probe.stdout.toString().trim() === 'true';
  const advice = isShallow ? 'This clone is shallow: fetch that commit first.' : 'Name a branch, a tag or a commit.';
  throw new FluxcdkError(`The base ${JSON.stringify(ref)} is not a commit in this repository. ${advice}`);
}
