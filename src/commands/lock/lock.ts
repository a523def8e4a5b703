import { compareText } from '../../core/identity';
import { replaceAll } from '../../core/system/replace-all';
import { formatLock } from '../../repository/charts/lock';
import { finishMerges } from '../../repository/finish-merges';
import { loadSettings } from '../../repository/settings/settings';
import { notesOf, resolveCharts } from '../../output/app/resolve-charts';
import type { LockChange } from '../../repository/charts/lock-result';
import { changesOf, keyOf, planLocks } from '../../repository/charts/plan-lock';
import type { LockOptions, LockResult } from './types';

export async function lock(options: LockOptions = {}): Promise<LockResult> {
  if (!options.check) finishMerges(loadSettings(options.root));
  const clusters = await resolveCharts(options, { network: !options.check || options.network === true });
  const notes = (list: 'missing' | 'leftOut') => notesOf(clusters, list);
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
