import { FluxcdkError } from '../core/errors';
import { count } from '../core/report/terminal';
import { commitFiles, commitOf } from '../core/system/commit';
import { askGit, runGit } from '../core/system/git';
import { displayPath } from '../core/system/paths';
import { filesInCommit } from './checkout';
import { filesInMemory, type Files } from './files';

/** The version of a repository that a change is compared with. */
export interface Base {
  /** There is none for `HEAD` before the first commit. */
  readonly commit?: string;
  /** Its commits that HEAD lacks, if there are any. The working tree seems to undo them. */
  readonly ahead?: number;
  /** What it has below the root. */
  readonly files: Files;
}

/** Says why a comparison shows more than the change, if it does. */
export function describeAhead({ ref, ahead }: { readonly ref: string; readonly ahead?: number }): string | undefined {
  if (!ahead) return undefined;
  return `${ref} has ${count(ahead, 'commit')} that HEAD lacks, and what changed there counts as undone. To see your change alone, pass --base ${ref}...`;
}

/** As for `git diff`, `main...` is the commit at which HEAD left main. */
export function readBase(root: string, ref: string): Base {
  const probe = runGit(root, ['rev-parse', '--is-shallow-repository']);
  if (probe.status !== 0) {
    throw new FluxcdkError(
      `The base is a git commit, but git cannot read ${displayPath(root)}: ${probe.stderr.trim()}`,
    );
  }
  const name = ref.replace(/\.\.\.(?:HEAD)?$/, '');
  const [tip, head] = [commitOf(root, name), name === 'HEAD' ? undefined : commitOf(root, 'HEAD')];
  const commit = tip && head && name !== ref ? askGit(root, ['merge-base', tip, head]).trim() : tip;
  if (commit) {
    const ahead = head && Number(askGit(root, ['rev-list', '--count', `${head}..${commit}`]));
    return { commit, ...(ahead && { ahead }), files: filesInCommit(commitFiles(root, commit)) };
  }
  if (name === 'HEAD') return { files: filesInMemory(new Map()) };

  const isShallow = probe.stdout.toString().trim() === 'true';
  const problem = tip ? 'shares no commit with HEAD' : 'is not a commit in this repository';
  const wanted = tip ? 'the history of both' : 'that commit';
  const advice = isShallow ? `This clone is shallow: fetch ${wanted} first.` : 'Name a branch, a tag or a commit.';
  throw new FluxcdkError(`The base ${JSON.stringify(name)} ${problem}. ${advice}`);
}
