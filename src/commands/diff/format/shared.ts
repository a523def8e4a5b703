import type { Finding } from '../../../core/finding';
import { groupBy } from '../../../core/object-set';
import type { ClusterDiff, RepositoryDiff } from '../../../analysis/changes/result';

/** What is the same in just these clusters. */
export interface Part extends Required<Omit<ClusterDiff, 'cluster'>> {
  readonly clusters: readonly string[];
}

const LISTS = [
  'destructive',
  'downgrades',
  'changes',
  'notCompared',
  'findings',
  'versions',
  'rights',
  'privileged',
  'switches',
  'waits',
  'waiting',
] as const;

/** An app gives each cluster files of its own, so these differ where the change does not. */
function keyOf(item: object | string): string {
  const unplaced = ({ cluster: _cluster, file: _file, line: _line, ...rest }: Partial<Finding>) => rest;
  const { others, ...rest } = unplaced(typeof item === 'string' ? { message: item } : item);
  return JSON.stringify([rest, others?.map(unplaced)], (_, value: unknown) =>
    typeof value === 'bigint' ? [String(value)] : value,
  );
}

/** A diff as it is shown: each item once, under the clusters that have it. Those with nothing to show come last. */
export function partsOf({ clusters }: RepositoryDiff): Part[] {
  const parts = new Map<string, Part>();
  const partOf = (members: readonly ClusterDiff[], status: Part['status']): Part => {
    const names = members.map(({ cluster }) => cluster);
    const key = JSON.stringify(names);
    const empty = Object.fromEntries(LISTS.map((list) => [list, []])) as Record<(typeof LISTS)[number], never[]>;
    if (!parts.has(key)) parts.set(key, { clusters: names, status, ...empty });
    return parts.get(key)!;
  };
  const shown = clusters.map((diff) => ({
    ...diff,
    notCompared: diff.notCompared.filter(({ untouched }) => !untouched),
  }));
  const standing = ({ status }: ClusterDiff): string => (status === 'added' || status === 'removed' ? status : '');
  const hasItems = (diff: ClusterDiff): boolean => LISTS.some((list) => diff[list]?.length);

  for (const list of LISTS) {
    const all = shown.flatMap((diff) => {
      // Two items of one cluster that look alike stay two.
      const seen = new Map<string, number>();
      return (diff[list] ?? []).map((item) => {
        const key = shown.length > 1 ? standing(diff) + keyOf(item) : '';
        seen.set(key, (seen.get(key) ?? 0) + 1);
        return { diff, item, key: `${seen.get(key)} ${key}` };
      });
    });
    for (const same of groupBy(all, ({ key }) => key).values()) {
      const members = same.map(({ diff }) => diff);
      const { status } = members.find((diff) => diff.status === 'changed') ?? same[0].diff;
      (partOf(members, status)[list] as unknown[]).push(same[0].item);
    }
  }
  const busy = [...parts.values()].sort((a, b) => b.clusters.length - a.clusters.length);
  const idle = groupBy(
    shown.filter((diff) => !hasItems(diff)),
    standing,
  );
  return [...busy, ...[...idle].map(([status, same]) => partOf(same, status === '' ? 'unchanged' : same[0].status))];
}
