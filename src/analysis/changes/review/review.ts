import { referencesOf } from '../../../flux/references';
import type { Finding } from '../../../core/finding';
import type { ClusterModel } from '../../../core/fleet';
import { formatId } from '../../../core/identity';
import { isSchemaless } from '../../../core/report/not-checked';
import { analyze, atLevels, type Project } from '../../analyze';
import { waitersOn } from '../../facts/layer-waits';
import { checkFleet } from '../../rules';
import { addedFindings } from '../added-findings';
import type { ReadCluster } from '../failures';
import type { ClusterDiff, NotCompared } from '../result';
import { Side } from '../side';
import { editsOf } from './edits';
import { newRights } from './rights';
import { versionChanges } from './versions';
import { newWaits } from './waits';
import { newPrivileges, switchesAmong } from './workloads';

export interface Compared {
  readonly diff: ClusterDiff;
  readonly sides: readonly [before: ReadCluster | undefined, after: ReadCluster | undefined];
}

/** Only the clusters that change are analyzed, which in a fleet is most of the time saved. */
function findingsOn(side: 0 | 1, compared: readonly Compared[], project: Project): Finding[] {
  const all = compared.flatMap(({ sides }) => sides[side] ?? []);
  const changed = compared.flatMap(
    ({ diff, sides }) => ((diff.changes.length > 0 || sides[1]?.charts?.size) && sides[1] && sides[side]) || [],
  );
  const read = all.flatMap(({ name, findings = [] }) => findings.map((finding) => ({ ...finding, cluster: name })));
  const { findings } = analyze(changed, { ...project, isPartOfFleet: true });
  return atLevels([...read, ...findings, ...checkFleet(all)], project).filter((finding) => !isSchemaless(finding));
}

/** Marks the layers from other repositories of which the change touches neither the spec, the source nor a variable. */
function markUntouched({ changes, notCompared }: ClusterDiff, cluster: ClusterModel): NotCompared[] {
  const changed = new Set(changes.map(({ object }) => formatId(object)));
  const elsewhere = new Set(cluster.unseen.flatMap(({ layer, isElsewhere }) => (isElsewhere ? layer : [])));
  const untouched = cluster.layers.filter(({ name, kustomization }) => {
    const inputs = elsewhere.has(name)
      ? referencesOf(kustomization).filter(({ field }) => field[1] !== 'dependsOn')
      : undefined;
    return inputs && ![kustomization.id, ...inputs.map(({ target }) => target)].some((id) => changed.has(formatId(id)));
  });
  const names = new Set(untouched.map(({ name }) => name));
  return notCompared.map((unread) =>
    unread.side === 'both' && unread.cause === 'other-source' && names.has(unread.layer)
      ? { ...unread, untouched: true }
      : unread,
  );
}

/** Adds to each cluster's diff what a reviewer looks for. */
export function reviewed(compared: readonly Compared[], project: Project): ClusterDiff[] {
  const current = findingsOn(1, compared, project);
  const added = current.length > 0 ? addedFindings(findingsOn(0, compared, project), current) : [];
  return compared.map(({ diff, sides: [before, after] }) => {
    const sides = [new Side(before), new Side(after)] as const;
    const { edits, releases } = editsOf(...sides);
    const respecified = new Set(edits.map(({ next }) => next.key));
    const layers = after?.layers.filter(({ kustomization }) => respecified.has(kustomization.key)) ?? [];
    const changed = [...diff.changes.map(({ layer }) => layer), ...layers.map(({ name }) => name)];
    return {
      ...diff,
      ...(after && { notCompared: markUntouched(diff, after) }),
      findings: added.filter(({ cluster = diff.cluster }) => after && cluster === diff.cluster),
      versions: versionChanges(edits, releases, sides),
      rights: newRights(edits, sides),
      privileged: newPrivileges(edits),
      switches: switchesAmong(edits),
      waits: before && after ? newWaits(before, after, project) : [],
      waiting: before && after ? waitersOn(changed, after) : [],
    };
  });
}
