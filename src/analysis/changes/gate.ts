import type { NotCompared, RepositoryDiff } from './result';

function anyUnread({ clusters }: RepositoryDiff, test: (unread: NotCompared) => boolean): boolean {
  return clusters.some(({ notCompared }) => notCompared.some(test));
}

/** Whether the working tree has a layer that fails to build, where the base had none. */
export function breaksLayer(diff: RepositoryDiff): boolean {
  return anyUnread(diff, ({ side, cause }) => side === 'after' && cause === 'build-failed');
}

/**
 * Whether a change destroys something, or may do so unseen: a layer fails to build in the working tree, can no
 * longer be read there, or was refused on either side. This is what `--fail-on destructive` fails on.
 */
export function isDestructive(diff: RepositoryDiff): boolean {
  return (
    diff.clusters.some(({ destructive }) => destructive.length > 0) ||
    anyUnread(
      diff,
      ({ side, cause, added, refused }) =>
        refused === true || (cause === 'build-failed' ? side !== 'before' : side === 'after' && !added),
    )
  );
}
