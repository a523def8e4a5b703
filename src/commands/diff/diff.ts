import { readBase } from '../../repository/base';
import { workTreeFiles } from '../../repository/checkout';
import type { Files } from '../../repository/files';
import type { RuleLevels } from '../../repository/settings/levels';
import { rootOf, settingsFor, unusedSources } from '../../repository/read';
import { runSteps, together } from '../../repository/steps';
import { needsAllCharts } from '../../analysis/changes/charts/reach';
import { compareRendered } from '../../analysis/changes/charts/rendered';
import type { Versions } from '../../analysis/changes/charts/selection';
import { diffClusters } from '../../analysis/changes/compare';
import { readVersions } from './readings';
import { judgeFor } from '../../analysis/changes/refusals';
import { reviewed } from '../../analysis/changes/review/review';
import { importedKinds } from '../../repository/imports';
import { pastOf } from '../../repository/past';
import type { ClusterDiff, Destruction, RepositoryDiff } from '../../analysis/changes/result';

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

/** @internal What changes from one set of a repository's files to another. */
export async function diffFiles(
  sides: readonly [before: Files, after: Files],
  root: string,
  options: DiffOptions,
  past?: ReturnType<typeof pastOf>,
): Promise<Omit<RepositoryDiff, 'base'>> {
  const { entries, network } = options;
  const versions = await readVersions(sides, root, {
    root: options.root,
    entries,
    network,
    sources: options.sources,
  });
  const settings = settingsFor(
    root,
    versions.flatMap(([, after]) => after ?? []),
  );
  const unused = unusedSources(
    root,
    versions.flat().flatMap((cluster) => cluster ?? []),
    options,
  );
  const compare = ([before, after]: Versions) =>
    atLevels(diffClusters(before, after, after && { judge: judgeFor(after), past }), settings.rules);
  const project = { ...settings, kinds: importedKinds(settings) };
  const review = async (rendersAll: (index: number) => boolean): Promise<ClusterDiff[]> => {
    const steps = versions.map((each, index) =>
      compareRendered(each, project, compare, rendersAll(index) ? 'all' : 'findings'),
    );
    return reviewed(await runSteps(together(steps), versions.flat().find(Boolean)?.provenance?.cache), project);
  };
  const first = await review(() => false);
  const isOpen = first.map((cluster, index) => needsAllCharts(cluster, versions[index]!));
  return {
    ...(unused.length > 0 && { unusedSources: unused }),
    clusters: isOpen.includes(true) ? await review((index) => isOpen[index]!) : first,
  };
}

/** A destructive change counts as its rule's level says. One that is off is still among the changes. */
function atLevels(cluster: ClusterDiff, levels: RuleLevels): ClusterDiff {
  const destructive = cluster.destructive.flatMap((each): Destruction | [] => {
    const level = levels[each.cause];
    return level === 'off' ? [] : level === 'error' ? { ...each, severity: level } : each;
  });
  return { ...cluster, destructive };
}
