import { looseObjects, type ClusterModel } from '../../core/fleet';
import { commitFiles } from '../../core/system/commit';
import { filesInCommit, workTreeFiles } from '../../repository/checkout';
import { filesInMemory } from '../../repository/files';
import type { RuleLevels } from '../../repository/settings/levels';
import { rootOf, settingsFor } from '../../repository/read';
import { runRules } from '../../analysis/rules/run';
import type { Catalog } from '../../kubernetes/catalog';
import { diffClusters } from '../../analysis/changes/compare';
import { resolveCommit } from './git';
import { readVersions } from './readings';
import type { Judge } from '../../analysis/changes/replacements';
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
   * Lets kustomize fetch remote bases.
   * @default false
   */
  readonly network?: boolean;
}

/** Validation is loaded only when an object under force has changed. */
function judgeFor(cluster: ClusterModel): Judge {
  let catalog: Catalog | undefined;
  return (object) => {
    const { validationRules } =
      require('../../analysis/rules/validation') as typeof import('../../analysis/rules/validation');
    const { catalogFor } = require('../../kubernetes/catalog') as typeof import('../../kubernetes/catalog');
    catalog ??= catalogFor(cluster.objects);
    // An unknown field or version is refused in another way, which does not set off force.
    const rules = validationRules.filter(({ id }) => ['missing-field', 'invalid-value', 'failed-rule'].includes(id));
    const fault = runRules(rules, looseObjects([object]), { catalog }).find(({ severity }) => severity === 'error');
    return fault && (fault.field === undefined ? fault.rule : `${fault.rule} at ${fault.field}`);
  };
}

/** What the working tree changes in each cluster, against a git commit. It changes nothing itself. */
export async function diff(options: DiffOptions = {}): Promise<RepositoryDiff> {
  const { base: ref = 'HEAD', entries, network } = options;
  const root = rootOf({ root: options.root, entries });
  const commit = await resolveCommit(root, ref);
  const committed = commit === undefined ? filesInMemory(new Map()) : filesInCommit(commitFiles(root, commit));
  const versions = await readVersions([committed, workTreeFiles(root)], root, {
    root: options.root,
    entries,
    network,
  });
  const { rules } = settingsFor(
    root,
    versions.flatMap(([, after]) => after ?? []),
  );
  return {
    base: commit === undefined ? { ref } : { ref, commit },
    clusters: versions.map(([before, after]) =>
      atLevels(diffClusters(before, after, after && { judge: judgeFor(after) }), rules),
    ),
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
