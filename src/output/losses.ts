import * as path from 'node:path';
import type { Finding } from '../core/finding';
import { fileFinding, findingsOf } from '../core/rule';
import { clusterMoved, layerLeft, unprotectedMove } from '../analysis/rules/synth';
import { diffClusters } from '../analysis/changes/compare';
import { deletedWithLayer } from '../analysis/changes/deletions';
import { destructiveFindings, listOfLosses } from '../analysis/changes/findings';
import { LAYER_ROUTE } from '../analysis/changes/routes';
import { gitRootOf, isCommitted } from '../core/system/git';
import { displayPath } from '../core/system/paths';
import { STATE_FILE, type ClusterState } from '../repository/state-file';
import type { ClusterBuild } from './build';
import type { ClusterFiles } from './changes';
import { deployedModel, isDeployed } from './deployed';
import type { Disk } from './disk';
import type { History } from './history';
import { LAYERS_FILE } from './layout';
import { refusalOf } from './unprotected';

/** Refuses to empty a committed entry folder. */
export function* checkClusterMove({ path: entry }: ClusterBuild, record: ClusterState, disk: Disk): Iterable<Finding> {
  const oldEntry = path.posix.join(record.path, LAYERS_FILE);
  if (record.path === entry || !disk.read(oldEntry) || !isCommitted(disk.absolute(oldEntry))) return;
  yield fileFinding(
    clusterMoved,
    `The cluster's path is now ${entry}. If Flux still reads ${record.path}, emptying that deletes every layer.`,
    {
      file: displayPath(disk.absolute(oldEntry)),
      hint: `Move the folder yourself (git mv) in the commit that changes the path of Flux's own Kustomization.`,
    },
  );
}

/** Says what Flux would delete if the app's output followed the last commit, and refuses what nobody asked for. */
export function* checkLosses(
  cluster: ClusterFiles,
  record: ClusterState | undefined,
  history: History,
  disk: Disk,
): Iterable<Finding> {
  const { model, removed } = cluster.build;
  // Outside git, or where git cannot be asked, the tree on disk is all that there is to go by.
  const hasGit = gitRootOf(disk.root) !== undefined;
  if (hasGit && !history.head && !isCommitted(disk.absolute(STATE_FILE))) return;
  const from = history.merge ?? history.head ?? history.work;
  if (!('ours' in from) && isDeployed(cluster, from)) return;
  const before = deployedModel(cluster, record, from, disk);
  if (!before) return;

  const staying = new Set([...model.layers.map(({ name }) => name), ...removed]);
  const unannounced = hasGit ? before.layers.filter(({ name }) => !staying.has(name)) : [];
  for (const { name, path: folder = '' } of unannounced) {
    const doomed = listOfLosses(deletedWithLayer(before, name).map(({ id }) => id));
    const effect = doomed.length > 0 ? ['Flux would delete:', ...doomed] : ['Flux would delete none of its objects.'];
    yield fileFinding(layerLeft, [`Layer ${name} is committed, but is no longer in the app.`, ...effect].join('\n'), {
      file: displayPath(disk.absolute(folder)),
      layer: name,
      hint: `If that is meant, add removed: [${JSON.stringify(name)}] to the cluster.${doomed.length > 0 ? ` ${LAYER_ROUTE}` : ''}`,
    });
  }

  // Patches are left out on both sides, so they hide nothing.
  const after = { ...model, unseen: model.unseen.filter(({ cause }) => cause !== 'patches') };
  const destructive = [];
  for (const destruction of diffClusters(before, after, { fields: false }).destructive) {
    const refusal = hasGit ? refusalOf(destruction, before, after) : undefined;
    if (refusal) yield* findingsOf([refusal], unprotectedMove);
    else destructive.push(destruction);
  }
  if (unannounced.length === 0) yield* destructiveFindings({ cluster: model.name, destructive });
}
