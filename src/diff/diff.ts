import { looseObjects, type ClusterModel } from '../model/fleet';
import { workTreeFiles } from '../repo/checkout';
import { filesInMemory } from '../repo/files';
import { rootOf } from '../repo/read';
import { runRules } from '../rules/run';
import type { Catalog } from '../schema/catalog';
import { diffClusters } from './compare';
import { filesAtCommit, resolveCommit } from './git';
import { readVersions } from './readings';
import type { Judge } from './replacements';
import type { RepositoryDiff } from './result';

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
    const { validationRules } = require('../rules/validation') as typeof import('../rules/validation');
    const { catalogFor } = require('../schema/catalog') as typeof import('../schema/catalog');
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
  const committed = commit === undefined ? filesInMemory(new Map()) : await filesAtCommit(root, commit);
  const versions = await readVersions([committed, workTreeFiles(root)], root, {
    root: options.root,
    entries,
    network,
  });
  return {
    base: commit === undefined ? { ref } : { ref, commit },
    clusters: versions.map(([before, after]) => diffClusters(before, after, after && { judge: judgeFor(after) })),
  };
}
