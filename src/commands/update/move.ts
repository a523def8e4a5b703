import * as path from 'node:path';
import { diffFiles } from '../../analysis/changes/diff-files';
import type { RepositoryDiff } from '../../analysis/changes/result';
import { hasErrors } from '../../core/finding';
import { replaceAll } from '../../core/system/replace-all';
import { decoded, writePlan, type WritePlan } from '../../output/write';
import { formatLock, lockFileFor, versionsInUse } from '../../repository/charts/lock';
import { changesOf, planLocks, type PlannedLock } from '../../repository/charts/plan-lock';
import type { ClusterPins } from '../../repository/charts/relock';
import { workTreeFiles } from '../../repository/checkout';
import { withFiles } from '../../repository/files';
import { rootOf } from '../../repository/read';
import { loadSettings, treeRootOf, type Settings } from '../../repository/settings/settings';
import { STATE_FILE } from '../../repository/state-file';
import { planImport } from '../import/import';
import { runApp } from '../../output/app/run-app';
import type { MoveResult } from './types';

type Written = [file: string, text: string][];

/** The listed charts whose versions change. One follows its clusters once none of them has the listed version. */
function sourcesToImport({ imports }: Settings, { before, after }: PlannedLock): string[] {
  return imports.flatMap((entry) => {
    const [, chart = '', listed = ''] = /^helm:(.+)[@:]([^/@:]+)$/.exec(entry) ?? [];
    const [old, next] = [versionsInUse(before, chart), versionsInUse(after, chart)];
    if (next.length === 0 || String(old) === String(next)) return [];
    return `helm:${chart}@${next.includes(listed) ? listed : next[0]}`;
  });
}

async function planImports(settings: Settings, locks: readonly PlannedLock[]): Promise<Written> {
  const lock = locks.find(({ file }) => file === lockFileFor(treeRootOf(settings)));
  const sources = lock ? sourcesToImport(settings, lock) : [];
  return sources.length > 0 ? (await planImport(sources, { cwd: settings.folder }, lock!.after)).files : [];
}

/** From the files as they are to the files as they would be. */
async function diffOf(locks: Written, plans: readonly WritePlan[]): Promise<RepositoryDiff> {
  const [plan] = plans;
  const steps = plan?.clusters[0]?.pathPrefix.split('/').filter((step) => step !== '.') ?? [];
  const root = rootOf({ root: plan && path.resolve(plan.root, ...steps.map(() => '..')) });
  const written = plans.flatMap((each) =>
    decoded(each.write).map((file) => [path.join(each.root, file.path), file.content] as const),
  );
  const states = plans.map((each) => [path.join(each.root, STATE_FILE), each.changes.stateText] as const);
  const removed = plans.flatMap((each) => each.changes.remove.map((file) => path.join(each.root, file)));
  const entries = plans.flatMap((each) => each.clusters.map((cluster) => path.join(each.root, cluster.path)));
  const now = workTreeFiles(root);
  const next = withFiles(now, root, [...locks, ...written, ...states], removed);
  return { base: { ref: '', isWorkTree: true }, ...(await diffFiles([now, next], root, { entries })) };
}

/**
 * Gives the clusters these pins. The new lock, imports and tree are all worked out and checked in memory. They are then
 * written in one synchronous step, which holds signals back, so neither an error nor Ctrl-C leaves a part of them.
 */
export async function moveTo(clusters: readonly ClusterPins[], dryRun = false): Promise<Omit<MoveResult, 'leftOut'>> {
  const settings = loadSettings();
  const planned = planLocks(clusters).filter(({ before, after }) => changesOf(before, after).length > 0);
  const changes = planned.flatMap(({ before, after }) => changesOf(before, after));
  if (changes.length === 0) return { changes, findings: [] };

  const locks = planned.map(({ file, after }): Written[number] => [file, formatLock(after)]);
  const { findings, plans = [] } = settings.app ? await runApp({ trial: locks }) : { findings: [] };
  if (hasErrors(findings)) return { changes, findings };
  const diff = await diffOf(locks, plans);
  // Without an app, lint's rules are the judge.
  const all = settings.app ? findings : diff.clusters.flatMap((cluster) => cluster.findings ?? []);
  if (hasErrors(all)) return { changes, findings: all };

  // The imports have their own entries in the lock, so they have the last word on it.
  const files = new Map([...locks, ...(await planImports(settings, planned))]);
  if (!dryRun) replaceAll(files, () => plans.forEach(writePlan));
  return { changes, findings: all, diff };
}
