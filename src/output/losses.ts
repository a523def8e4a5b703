import * as path from 'node:path';
import type { Finding } from '../core/finding';
import type { Unseen } from '../core/fleet';
import { formatId } from '../core/identity';
import { notCheckedIn, type Analysis, type Project, type Subject } from '../analysis/analyze';
import { fileFinding, findingsOf } from '../core/rule';
import { clusterMoved, layerLeft, unprotectedMove } from '../analysis/rules/synth';
import { compareRendered } from '../analysis/changes/charts/rendered';
import { diffClusters } from '../analysis/changes/compare';
import { deletedWithLayer } from '../analysis/changes/deletions';
import { destructiveFindings, listOfLosses } from '../analysis/changes/findings';
import { judgeFor } from '../analysis/changes/refusals';
import { LAYER_ROUTE } from '../analysis/changes/routes';
import { gitRootOf, isCommitted } from '../core/system/git';
import { displayPath } from '../core/system/paths';
import { pastOf } from '../repository/past';
import { STATE_FILE, type ClusterState } from '../repository/state-file';
import { runStepsSync } from '../repository/steps';
import type { ClusterBuild } from './build';
import { deployedFrom, isDeployed } from './deployed';
import type { Disk } from './disk';
import type { History } from './history';
import { LAYERS_FILE } from './layout';
import type { ReviewedCluster } from './review';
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
export function checkLosses(
  cluster: ReviewedCluster,
  record: ClusterState | undefined,
  history: History,
  disk: Disk,
  project: Project,
): Analysis | undefined {
  const { model, removed } = cluster.build;
  // Outside git, or where git cannot be asked, the tree on disk is all that there is to go by.
  const hasGit = gitRootOf(disk.root) !== undefined;
  if (hasGit && !history.head && !isCommitted(disk.absolute(STATE_FILE))) return undefined;
  const from = history.merge ?? history.head ?? history.work;
  // A chart or its lock can change while all files of the app stay the same.
  if (!('ours' in from) && !cluster.hasCharts && isDeployed(cluster, from)) return undefined;
  const deployed = deployedFrom(from, cluster, record, cluster.source);
  if (!deployed) return undefined;
  const [before, after] = [comparable(deployed.model), comparable(cluster.applied)];

  const staying = new Set([...model.layers, ...after.layers].map(({ name }) => name).concat(removed));
  const unannounced = hasGit ? before.layers.filter(({ name }) => deployed.layers.has(name) && !staying.has(name)) : [];
  const findings = unannounced.map(({ name, path: folder = '' }) => {
    const doomed = listOfLosses(deletedWithLayer(before, name).map(({ id }) => id));
    const effect = doomed.length > 0 ? ['Flux would delete:', ...doomed] : ['Flux would delete none of its objects.'];
    return fileFinding(layerLeft, [`Layer ${name} is committed, but is no longer in the app.`, ...effect].join('\n'), {
      file: cluster.source.displayPathOf(folder),
      layer: name,
      hint: `If that is meant, add removed: [${JSON.stringify(name)}] to the cluster.${doomed.length > 0 ? ` ${LAYER_ROUTE}` : ''}`,
    });
  });

  const { commit } = 'ours' in from ? from.ours : from;
  const options = {
    fields: false,
    judge: judgeFor(after, project),
    past: commit === undefined ? undefined : pastOf(disk.root, commit),
  };
  const steps = compareRendered([before, after], project, (sides) => diffClusters(...sides, options));
  const { diff, sides } = runStepsSync(steps, cluster.source.builds);
  const destructive = [];
  for (const destruction of diff.destructive) {
    const refusal = hasGit ? refusalOf(destruction, sides[0]!, sides[1]!) : undefined;
    if (refusal) findings.push(...findingsOf([refusal], unprotectedMove));
    else destructive.push(destruction);
  }
  if (unannounced.length === 0) findings.push(...destructiveFindings({ cluster: model.name, destructive }));

  // What the last commit has and the app no longer does may be deleted unseen.
  const keyOf = ({ layer, cause, subject }: Unseen): string => `${layer} ${cause} ${subject}`;
  const still = new Set(cluster.applied.unseen.map(keyOf));
  const unseen = deployed.model.unseen
    .filter((part) => (part.missingTool ?? part.cause === 'remote-base') && !still.has(keyOf(part)))
    .map((part) => ({
      ...part,
      description: `Its removal may delete objects. In the last commit: ${part.description}`,
    }));
  const unread = new Set(diff.notCompared.flatMap(({ release }) => (release ? formatId(release) : [])));
  for (const part of sides[0]!.unseen.filter(({ refused, subject = '' }) => refused && unread.has(subject)))
    unseen.push({ ...part, description: `Its change may delete objects. In the last commit: ${part.description}` });
  return { findings, notChecked: notCheckedIn({ ...before, unseen }) };
}

/** Where a build did not run or did not succeed, synth's own objects are still there to be compared. */
function comparable(cluster: Subject): Subject {
  return { ...cluster, unseen: cluster.unseen.filter(({ cause }) => cause !== 'patches' && cause !== 'build-failed') };
}
