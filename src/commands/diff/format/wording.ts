import { formatId, formatName } from '../../../core/identity';
import { groupBy } from '../../../core/object-set';
import { formatLocation } from '../../../core/origin';
import { groupFindings } from '../../../core/report/group';
import { count } from '../../../core/report/terminal';
import type { Destruction, Downgrade, Loss, NotCompared, RepositoryDiff } from '../../../analysis/changes/result';
import type { Part } from './shared';

const ACTIONS = {
  delete: ['will delete', 'may delete'],
  recreate: ['will recreate', 'may recreate'],
  reject: ['cannot update', 'may fail to update'],
  erase: ['will erase a value of', 'may erase a value of'],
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

export function ownerOf({ layer, release }: Pick<Loss, 'layer' | 'release'>): string {
  return release ? `layer ${layer}, release ${formatName(release)}` : `layer ${layer}`;
}

export function placeOf(destruction: Destruction): string {
  const { file, line } = destruction;
  return file === undefined ? ownerOf(destruction) : `${ownerOf(destruction)}, ${formatLocation({ file, line })}`;
}

/** How an object comes to go with another, when that is not plain. */
export function routeOf(loss: Loss, root: Destruction): string {
  const via = formatId(loss.via);
  return via === formatId(root.object) ? ownerOf(loss) : `${ownerOf(loss)}, with ${via}`;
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

export function describeBase({ base: { ref, commit, isWorkTree } }: RepositoryDiff): string {
  if (isWorkTree) return 'the files before';
  if (commit === undefined) return 'an empty repository';
  return commit.startsWith(ref) ? ref : `${ref} (${commit.slice(0, 7)})`;
}

/** `2 added, 1 removed, 1 destructive change`. */
export function summarize({ status, changes, destructive, downgrades, notCompared }: Part): string {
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
    ...[...groupBy(notCompared, ({ release }) => (release ? 'release' : 'layer'))].map(
      ([noun, some]) => `${count(some.length, noun)} not compared`,
    ),
  ];
  return parts.filter(Boolean).join(', ') || 'further remarks';
}

/** What is destructive counts in each cluster that it hits. */
export function verdictOf({ clusters }: RepositoryDiff, parts: readonly Part[]): string {
  const destructive = clusters.flatMap((cluster) => cluster.destructive).length;
  const lower = clusters.flatMap((cluster) => cluster.downgrades).length;
  const findings = groupFindings(parts.flatMap((part) => part.findings)).map(([{ finding }]) => finding.severity);
  const versions = parts.flatMap((part) => part.versions);
  const distinct = (some: typeof versions): number => groupBy(some, ({ name, after }) => `${name} ${after}`).size;
  const amounts = {
    'new error': findings.filter((severity) => severity === 'error').length,
    'new warning': findings.filter((severity) => severity === 'warning').length,
    'image downgrade': lower,
    downgrade: distinct(versions.filter(({ jump, type }) => jump === 'downgrade' && (type !== 'image' || lower === 0))),
    'major upgrade': distinct(versions.filter(({ jump }) => jump === 'major')),
    'sensitive grant': parts.flatMap((part) => part.rights).filter(({ sensitive }) => sensitive).length,
    'newly privileged workload': parts.flatMap((part) => part.privileged).length,
    'new wait': parts.flatMap((part) => part.waits).length,
  };
  const calm = clusters.some(({ changes }) => changes.length > 0) ? 'no destructive changes' : 'no changes';
  const limit = clusters.some(({ notCompared }) => notCompared.length > 0) ? ' in what could be read' : '';
  return [
    destructive > 0 ? count(destructive, 'destructive change') : calm + limit,
    ...Object.entries(amounts).flatMap(([noun, amount]) => (amount > 0 ? count(amount, noun) : [])),
  ].join(', ');
}
