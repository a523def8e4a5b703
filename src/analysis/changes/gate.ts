import type { NotCompared, RepositoryDiff } from './result';

const fails = ({ cause }: NotCompared): boolean => cause === 'build-failed' || cause === 'chart-failed';

function anyUnread({ clusters }: RepositoryDiff, test: (unread: NotCompared) => boolean): boolean {
  return clusters.some(({ notCompared }) => notCompared.some(test));
}

/** Whether the working tree has a layer that fails to build or a chart that fails to render, where the base had none. */
export function breaksLayer(diff: RepositoryDiff): boolean {
  return anyUnread(diff, (unread) => unread.side === 'after' && fails(unread));
}

/**
 * Whether a change destroys something, or may do so unseen: a layer or a changed release fails in the working tree, can no
 * longer be read there, or was refused on either side. This is what `--fail-on destructive` fails on.
 */
export function isDestructive(diff: RepositoryDiff): boolean {
  return (
    diff.clusters.some(({ destructive }) => destructive.length > 0) ||
    anyUnread(
      diff,
      (unread) =>
        unread.refused === true ||
        (fails(unread) ? unread.side !== 'before' : unread.side === 'after' && !unread.added),
    )
  );
}
