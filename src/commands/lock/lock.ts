import * as fs from 'node:fs';
import * as path from 'node:path';
import { FluxcdkError } from '../../core/errors';
import { hasErrors } from '../../core/finding';
import { compareText } from '../../core/identity';
import { groupBy, uniqueBy } from '../../core/object-set';
import { replaceAll } from '../../core/system/replace-all';
import { SynthError } from '../../output/synth-error';
import { IMPORT, clusterOfUser, formatLock, readLock, type Pin } from '../../repository/charts/lock';
import { relock, type ChartNote, type ClusterPins, type RelockOptions } from '../../repository/charts/relock';
import { finishMerges } from '../../repository/finish-merges';
import { provenanceOf } from '../../repository/provenance';
import { readRepository } from '../../repository/read';
import { loadSettings } from '../../repository/settings/settings';
import { runSteps } from '../../repository/steps';
import { runApp } from '../synth/run-app';
import type { LockChange, LockOptions, LockResult } from './types';

/** An app is asked itself, since its tree may be out of date, and synth may need the new lock to write it. */
async function clustersOf(options: LockOptions, how: RelockOptions): Promise<readonly ClusterPins[]> {
  const isPlain = !options.entries?.length && !options.root && !options.sources && !options.network;
  if (isPlain && loadSettings().app) {
    const { findings, locks = [] } = await runApp({ mode: 'print', lock: how });
    if (hasErrors(findings)) throw new SynthError(findings);
    return locks;
  }
  const { fleet } = await readRepository(options);
  const clusters = fleet.clusters.map((cluster) => provenanceOf(cluster).charts);
  return runSteps(relock(clusters, how));
}

const keyOf = ({ chart, user }: Pick<Pin, 'chart' | 'user'>): string => `${chart} ${user}`;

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

/** One cause is told once, however many releases it hits. */
function describe(problems: readonly ChartNote[]): string {
  const causes = [...groupBy(problems, ({ message }) => message)].map(([message, notes]) => {
    const releases = [...new Set(notes.map(({ subject }) => subject))];
    const more = releases.length > 1 ? ` and ${releases.length - 1} more` : '';
    return `${releases[0]}${more}\n${message.replace(/^/gm, '  ')}`;
  });
  return ['Not every chart can be read, so the lock stays as it was.', ...causes].join('\n\n');
}

export const notesOf = (clusters: readonly ClusterPins[], list: 'problems' | 'missing' | 'leftOut'): ChartNote[] =>
  uniqueBy(
    clusters.flatMap((cluster) => cluster[list]),
    (note) => JSON.stringify(note),
  );

/** What each cluster needs of its lock. It fails if a chart cannot be read. */
export async function resolveCharts(options: LockOptions, how: RelockOptions): Promise<readonly ClusterPins[]> {
  const clusters = await clustersOf(options, how);
  const problems = notesOf(clusters, 'problems');
  if (problems.length > 0) throw new FluxcdkError(describe(problems));
  return clusters;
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

export async function lock(options: LockOptions = {}): Promise<LockResult> {
  if (!options.check) finishMerges(loadSettings(options.root));
  const clusters = await resolveCharts(options, { network: !options.check || options.network === true });
  const notes = (list: 'missing' | 'leftOut'): ChartNote[] => notesOf(clusters, list);
  const locks = planLocks(clusters).map(({ file, before, after }) => {
    const changes = changesOf(before, after);
    // A release may use what another has locked, so such an entry is not missed.
    const isCovered = ({ change, chart, user }: LockChange): boolean => {
      const { digest } = after.find((pin) => keyOf(pin) === keyOf({ chart, user })) ?? {};
      return change !== 'removed' && before.some((pin) => pin.chart === chart && pin.digest === digest);
    };
    return { file, after, changes, wasCurrent: changes.every(isCovered) };
  });
  if (!options.check) {
    replaceAll(locks.filter(({ changes }) => changes.length > 0).map(({ file, after }) => [file, formatLock(after)]));
  }
  return {
    wasCurrent: notes('missing').length === 0 && locks.every(({ wasCurrent }) => wasCurrent),
    changes: locks.flatMap(({ changes }) => changes).sort((a, b) => compareText(keyOf(a), keyOf(b))),
    missing: notes('missing'),
    leftOut: notes('leftOut'),
  };
}
