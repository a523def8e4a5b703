import { readBase } from '../../repository/base';
import { workTreeFiles } from '../../repository/checkout';
import { rootOf } from '../../repository/read';
import { diffFiles } from '../../analysis/changes/diff-files';
import { pastOf } from '../../repository/past';
import type { RepositoryDiff } from '../../analysis/changes/result';

export interface DiffOptions {
  /**
   * The root of Flux's source, against which each `spec.path` resolves. It may be a folder of the git repository.
   * @default the top of the git work tree
   */
  readonly root?: string;
  /**
   * For each cluster, the folder that Flux syncs.
   * @default each `clusters/*` of the working tree or of the base
   */
  readonly entries?: readonly string[];
  /**
   * The branch, tag or commit to compare with.
   * @default 'HEAD'
   */
  readonly base?: string;
  /**
   * Fetches other sources and remote bases.
   * @default false
   */
  readonly network?: boolean;
  /**
   * Folders that stand for other sources, by URL or by `Kind/namespace/name`.
   * @default only `fluxcdk.sources` of the nearest `cdk8s.yaml`
   */
  readonly sources?: Readonly<Record<string, string>>;
}

/** What the working tree changes in each cluster, against a git commit. It changes nothing itself. */
export async function diff(options: DiffOptions = {}): Promise<RepositoryDiff> {
  const { base: ref = 'HEAD', entries } = options;
  const root = rootOf({ root: options.root, entries });
  const { commit, files: committed } = readBase(root, ref);
  const past = commit === undefined ? undefined : pastOf(root, commit);
  const compared = await diffFiles([committed, workTreeFiles(root)], root, options, past);
  return { base: commit === undefined ? { ref } : { ref, commit }, ...compared };
}
