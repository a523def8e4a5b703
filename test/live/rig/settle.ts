import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { LiveCluster } from './cluster';
import { inventoryOf, liveNameOf, type Progress } from './progress';

/** The live objects that a try has applied, by their id in an inventory. */
export type Snapshot = Map<string, any>;

/** How long nothing new has to happen, in milliseconds, before the rig takes the next step. */
const QUIET = {
  /** For the watches to catch up with each other. */
  ready: 1_500,
  /** For Flux's own retries to have their turn. */
  failing: 8_000,
  /** A layer that applies a terminating Namespace hangs for a minute. */
  terminating: 90_000,
};
const LIMIT = 10 * 60_000;

/** Asks for a reconcile, as a webhook or the next interval would. It gives a test for whether all have had it. */
export async function wake({ api }: LiveCluster, progress: Progress, objects: any[]): Promise<() => boolean> {
  const token = randomUUID();
  const patch = { metadata: { annotations: { 'reconcile.fluxcd.io/requestedAt': token } } };
  await Promise.all(objects.map((object) => api.patch(object, patch)));
  const woken = new Set(objects.map(({ metadata }) => metadata.uid));
  return () =>
    progress
      .active()
      .every(
        ({ metadata, status }) =>
          !woken.has(metadata.uid) || metadata.deletionTimestamp || status?.lastHandledReconcileAt === token,
      );
}

export async function until(cluster: LiveCluster, holds: () => boolean, deadline = Date.now() + LIMIT): Promise<void> {
  do {
    await sleep(250);
    cluster.assertRunning();
    if (Date.now() > deadline) throw new Error(`The cluster did not settle in ${LIMIT / 60_000} minutes.`);
  } while (!holds());
}

async function snapshotOf({ api }: LiveCluster, progress: Progress): Promise<Snapshot> {
  const found = await Promise.all(
    [...progress.applied].map(async ([id, entry]) => [id, await api.find(entry)] as const),
  );
  return new Map(found.filter(([, object]) => object));
}

/**
 * Waits until Flux has done all that it ever will with a commit. Silence alone proves nothing on a busy machine, so
 * an object counts as stuck only when each one that is not ready has reconciled once more, and that brought no news.
 */
export async function settle(cluster: LiveCluster, progress: Progress): Promise<Snapshot> {
  const deadline = Date.now() + LIMIT;
  const quietFor = (time: number) => Date.now() - progress.newsAt > time;
  const unready = () => progress.active().filter((object) => !progress.isReady(object));
  const restored = new Set<string>();

  for (;;) {
    await until(
      cluster,
      () => !progress.isUnderWay() && quietFor(unready().length > 0 ? QUIET.failing : QUIET.ready),
      deadline,
    );
    const { newsAt } = progress;
    const isNews = () => progress.newsAt !== newsAt || progress.isUnderWay();
    const handled = await wake(cluster, progress, unready());
    await until(cluster, () => handled() || isNews(), deadline);
    if (isNews()) continue;

    const snapshot = await snapshotOf(cluster, progress);
    if ([...snapshot.values()].some(({ metadata }) => metadata.deletionTimestamp) && !quietFor(QUIET.terminating)) {
      await sleep(2_000);
      continue;
    }

    // What a race has deleted comes back at its layer's next interval.
    const robbed = progress
      .active('Kustomization')
      .filter((layer) => !restored.has(liveNameOf(layer)) && inventoryOf(layer).some(({ id }) => !snapshot.has(id)));
    if (robbed.length === 0 && !isNews()) return snapshot;
    for (const layer of robbed) restored.add(liveNameOf(layer));
    await until(cluster, await wake(cluster, progress, robbed), deadline);
  }
}
