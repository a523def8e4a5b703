import { nameOf, type Counts, type Failures, type Observed } from '../recording';
import { liveNameOf, type Progress } from './progress';
import type { Snapshot } from './settle';

/** What one try shows of a commit, from the settled states before and after it. */
export function observe(progress: Progress, before: Snapshot, after: Snapshot): Observed {
  const observed: Observed = {};
  const count = (key: Exclude<keyof Observed, 'notReady' | 'retried'>, name: string) =>
    ((observed[key] ??= {})[name] = 1);

  for (const object of progress.active('Kustomization', 'HelmRelease')) {
    const name = liveNameOf(object);
    if (progress.isReady(object)) {
      count('ready', name);
      const why = progress.failed.get(name);
      if (why) (observed.retried ??= {})[name] = { times: 1, why };
    } else {
      (observed.notReady ??= {})[name] = { times: 1, why: progress.reasons.get(name) ?? 'Progressing' };
    }
  }

  for (const [id, object] of before) {
    const { uid, labels = {}, deletionTimestamp } = object.metadata;
    const now = after.get(id)?.metadata;
    if (deletionTimestamp || (now?.uid === uid && !now.deletionTimestamp)) continue;
    const release = {
      namespace: labels['helm.toolkit.fluxcd.io/namespace'],
      name: labels['helm.toolkit.fluxcd.io/name'],
    };
    if (release.name) {
      count('uninstalled', nameOf('HelmRelease', release));
      count('lostWithRelease', liveNameOf(object));
    } else {
      count(now && now.uid !== uid ? 'recreated' : 'deleted', liveNameOf(object));
    }
  }
  return observed;
}

/** The sum of several tries. */
export function sumOf(tries: Observed[]): Observed {
  const sum: Record<string, Record<string, any>> = {};
  for (const [key, entries] of tries.flatMap((one) => Object.entries<Counts | Failures>({ ...one }))) {
    const total = (sum[key] ??= {});
    for (const [name, value] of Object.entries(entries)) {
      total[name] =
        typeof value === 'number'
          ? (total[name] ?? 0) + value
          : { ...value, times: (total[name]?.times ?? 0) + value.times };
    }
  }
  return sum;
}
