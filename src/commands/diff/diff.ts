import { readBase } from '../../repository/base';
import { workTreeFiles } from '../../repository/checkout';
import type { RepositoryOptions } from '../../repository/options';
import { rootOf } from '../../repository/read';
import { diffFiles } from '../../analysis/changes/diff-files';
import { pastOf } from '../../repository/past';
import type { RepositoryDiff } from '../../analysis/changes/result';

export interface DiffOptions extends RepositoryOptions {
  /**
   * For each cluster, the folder that Flux syncs.
   * @default each `clusters/*` of the working tree or of the base
   */
  readonly entries?: readonly string[];
  /**
   * The branch, tag or commit to compare with. With `main...`, it is the commit at which HEAD left main.
   * @default 'HEAD'
   */
  readonly base?: string;
}

/** What the working tree changes in each cluster, against a git commit. It changes nothing itself. */
export async function diff(options: DiffOptions = {}): Promise<RepositoryDiff> {
  const { base: ref = 'HEAD', entries } = options;
  const root = rootOf({ root: options.root, entries });
  const { files: committed, ...base } = readBase(root, ref);
  const past = base.commit === undefined ? undefined : pastOf(root, base.commit);
  const compared = await diffFiles([committed, workTreeFiles(root)], root, options, past);
  return { base: { ref, ...base }, ...compared };
}
