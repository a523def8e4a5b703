import { formatId } from '../../../core/identity';
import { groupBy } from '../../../core/object-set';
import { formatLocation } from '../../../core/origin';
import { count } from '../../../core/report/terminal';
import type {
  ClusterDiff,
  Destruction,
  Downgrade,
  Loss,
  NotCompared,
  RepositoryDiff,
} from '../../../analysis/changes/result';

const ACTIONS = {
  delete: ['will delete', 'may delete'],
  recreate: ['will recreate', 'may recreate'],
  reject: ['cannot update', 'may fail to update'],
} as const;

const SIDES = { before: 'at the base', after: 'in the working tree', both: 'on either side' } as const;

/** What Flux does, such as `will delete`. */
export function actionOf({
  effect,
  certain,
  cause,
}: Pick<Destruction, 'effect' | 'certain'> & Partial<Destruction>): string {
  if (cause === 'repointed') return 'may delete the objects of';
  return ACTIONS[effect][certain ? 0 : 1];
}

export function placeOf({ layer, file, line }: Destruction): string {
  return file === undefined ? `layer ${layer}` : `layer ${layer}, ${formatLocation({ file, line })}`;
}

/** How an object comes to go with another, when that is not plain. */
export function routeOf({ via, layer }: Loss, root: Destruction): string {
  return formatId(via) === formatId(root.object) ? `layer ${layer}` : `layer ${layer}, with ${formatId(via)}`;
}

/** Puts together the objects of which the same is said, so that it is said once. */
export function groupDestructions(destructive: readonly Destruction[]): [Destruction, ...Destruction[]][] {
  return [...groupBy(destructive, ({ message, hint }) => `${message}\n${hint}`).values()];
}

export function describeDowngrade({ field, before, after }: Downgrade): string {
  return `${field}: ${before} -> ${after}`;
}

export function describeUnread({ side, description }: NotCompared): string {
  return `could not be read ${SIDES[side]}: ${description}`;
}

export function describeBase({ base: { ref, commit } }: RepositoryDiff): string {
  if (commit === undefined) return 'an empty repository';
  return commit.startsWith(ref) ? ref : `${ref} (${commit.slice(0, 7)})`;
}

/** `2 added, 1 removed, 1 destructive change`. */
export function summarize({ status, changes, destructive, downgrades, notCompared }: ClusterDiff): string {
  const amounts = groupBy(changes, ({ change }) => change);
  const parts = [
    status === 'added' && 'new cluster',
    status === 'removed' && 'no longer in the repository',
    status === 'unchanged' && 'no changes',
    status === 'unknown' && 'no changes in what could be read',
    ...(['added', 'changed', 'removed'] as const).map(
      (kind) => amounts.has(kind) && `${amounts.get(kind)?.length} ${kind}`,
    ),
    destructive.length > 0 && count(destructive.length, 'destructive change'),
    downgrades.length > 0 && count(downgrades.length, 'image downgrade'),
    notCompared.length > 0 && `${count(notCompared.length, 'layer')} not compared`,
  ];
  return parts.filter(Boolean).join(', ');
}

export function verdictOf({ clusters }: RepositoryDiff): string {
  const total = (amountOf: (cluster: ClusterDiff) => number) => clusters.reduce((sum, one) => sum + amountOf(one), 0);
  const destructive = total((cluster) => cluster.destructive.length);
  const downgrades = total((cluster) => cluster.downgrades.length);
  const lower = downgrades > 0 ? `, ${count(downgrades, 'image downgrade')}` : '';
  if (destructive > 0) return count(destructive, 'destructive change') + lower;
  const verdict = total((cluster) => cluster.changes.length) > 0 ? 'no destructive changes' : 'no changes';
  return (total((cluster) => cluster.notCompared.length) > 0 ? `${verdict} in what could be read` : verdict) + lower;
}
