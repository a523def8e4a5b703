import * as fs from 'node:fs';
import * as path from 'node:path';
import { groupBy, uniqueBy } from '../../core/object-set';
import { IMPORT, clusterOfUser, formatLock, readLock, type Pin } from './lock';
import type { ClusterPins } from './relock';
import { loadSettings } from '../settings/settings';
import type { LockChange } from './lock-result';

export const keyOf = ({ chart, user }: Pick<Pin, 'chart' | 'user'>): string => `${chart} ${user}`;

/** The new lock: these clusters' pins, and those of the imports and the other clusters that are still there. */
function nextPins(file: string, before: readonly Pin[], clusters: readonly ClusterPins[]): Pin[] {
  const folder = path.dirname(file);
  const settings = loadSettings(folder);
  const isImported = ({ chart }: Pin): boolean =>
    chart.startsWith('.')
      ? fs.existsSync(path.join(folder, chart))
      : settings.file === undefined ||
        settings.imports.some(
          (entry) => `${entry}@`.startsWith(`helm:${chart}@`) || entry.startsWith(`helm:${chart}:`),
        );
  const others = before.filter((pin) => {
    if (pin.user === IMPORT) return isImported(pin);
    const cluster = clusterOfUser(pin.user);
    return !clusters.some((each) => each.cluster === cluster) && fs.existsSync(path.join(folder, cluster));
  });
  // A pinned tree does not show the range that its app asks for.
  const withRange = (pin: Pin): Pin =>
    before.find((old) => formatLock([{ ...pin, wanted: old.wanted }]) === formatLock([old])) ?? pin;
  const own = clusters.flatMap(({ pins, isPinned }) =>
    settings.app && isPinned === undefined ? pins.map(withRange) : pins,
  );
  return uniqueBy([...others, ...own], keyOf);
}

export function changesOf(before: readonly Pin[], after: readonly Pin[]): LockChange[] {
  const [old, next] = [before, after].map((pins) => new Map(pins.map((pin) => [keyOf(pin), pin])));
  return uniqueBy([...before, ...after], keyOf).flatMap((pin): LockChange[] => {
    const [from, to] = [old!.get(keyOf(pin)), next!.get(keyOf(pin))];
    if (from && to && formatLock([from]) === formatLock([to])) return [];
    const change = from && to ? 'changed' : to ? 'added' : 'removed';
    return [{ change, chart: pin.chart, user: pin.user, before: from?.version, after: to?.version }];
  });
}

export interface PlannedLock {
  readonly file: string;
  readonly before: readonly Pin[];
  readonly after: readonly Pin[];
}

export function planLocks(clusters: readonly ClusterPins[]): PlannedLock[] {
  return [...groupBy(clusters, ({ file }) => file)].map(([file, own]) => {
    const before = readLock(file);
    return { file, before, after: nextPins(file, before, own) };
  });
}
