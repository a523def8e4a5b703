import type { Files } from '../../repository/files';
import type { RepositoryOptions } from '../../repository/options';
import type { RuleLevels } from '../../repository/settings/levels';
import { settingsFor, unusedSources } from '../../repository/read';
import { runSteps, together } from '../../repository/steps';
import { needsAllCharts } from './charts/reach';
import { compareRendered } from './charts/rendered';
import type { Versions } from './charts/selection';
import { diffClusters } from './compare';
import { readVersions } from './readings';
import { judgeFor } from './refusals';
import { reviewed } from './review/review';
import { importedKinds } from '../../repository/imports';
import type { Past } from '../../repository/past';
import type { ClusterDiff, Destruction, RepositoryDiff } from './result';

/** What changes from one set of a repository's files to another. */
export async function diffFiles(
  sides: readonly [before: Files, after: Files],
  root: string,
  options: RepositoryOptions,
  past?: Past,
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
  const project = { ...settings, kinds: importedKinds(settings) };
  const compare = ([before, after]: Versions) =>
    atLevels(diffClusters(before, after, after && { judge: judgeFor(after, project), past }), settings.rules);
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
