import * as fs from 'node:fs';
import { commitAll, git } from '../../support/run';
import { checkOut, type Commit, type Observed } from '../recording';
import type { LiveCluster } from './cluster';
import { Isolation } from './isolation';
import { observe } from './observe';
import { Progress } from './progress';
import { settle, until, wake, type Snapshot } from './settle';

/** Where a try keeps its repository, and the address at which that is served. */
export interface Remote {
  serial: number;
  folder: string;
  url: string;
}

/** What `flux bootstrap` would make, but quicker to retry. */
function bootstrapObjects() {
  const metadata = { name: 'flux-system', namespace: 'flux-system' };
  const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
  return {
    namespaces: ['flux-system', 'default'].map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } })),
    source: {
      apiVersion: 'source.toolkit.fluxcd.io/v1',
      kind: 'GitRepository',
      metadata,
      spec: { interval: '1h', ref: { branch: 'main' } },
    },
    entry: {
      apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
      kind: 'Kustomization',
      metadata,
      spec: { interval: '10m', retryInterval: '4s', path: './clusters/prod', prune: true, sourceRef },
    },
  };
}

/** Leaves the server nothing to work on. Deleting the namespaces would cost more than the try did. */
async function abandon({ api }: LiveCluster, progress: Progress): Promise<void> {
  await Promise.all(progress.active().map((object) => api.patch(object, { spec: { suspend: true } })));
  for (const entry of progress.applied.values()) {
    const crd = entry.id.endsWith('_CustomResourceDefinition') && (await api.find(entry));
    if (crd) await api.delete(crd);
  }
}

/** Plays the commits once, each when the one before has settled, and gives what was observed of each. */
export async function playOnce(
  cluster: LiveCluster,
  { serial, folder, url }: Remote,
  commits: Commit[],
  /** Looks at the cluster after the last commit, before it is cleared. */
  inspect?: () => Promise<void>,
): Promise<Observed[]> {
  const isolation = new Isolation(commits, serial);
  const { namespaces, source, entry } = isolation.inward(bootstrapObjects());
  const progress = new Progress();
  const listener = (object: any, gone: boolean) => isolation.owns(object) && progress.see(object, gone);
  const hasFetched = () => progress.active('GitRepository').some((object) => progress.isReady(object));

  fs.mkdirSync(folder);
  await git(folder, 'init', '--quiet', '--initial-branch=main');
  cluster.events.on('change', listener);
  try {
    const observations: Observed[] = [];
    let before: Snapshot = new Map();
    for (const commit of commits) {
      checkOut(folder, isolation.inward(commit));
      await commitAll(folder);
      progress.expect(`main@sha1:${(await git(folder, 'rev-parse', 'HEAD')).trim()}`);

      const isFirst = observations.length === 0;
      if (isFirst)
        for (const object of [...namespaces, { ...source, spec: { ...source.spec, url } }])
          await cluster.api.create(object);
      else await wake(cluster, progress, progress.active('GitRepository'));
      await until(cluster, hasFetched);
      if (isFirst) {
        await cluster.api.create(entry);
        await until(cluster, () => progress.active('Kustomization').length > 0);
      }

      const after = await settle(cluster, progress);
      observations.push(isolation.outward(observe(progress, before, after)));
      before = after;
    }
    await inspect?.();
    return observations;
  } finally {
    cluster.events.off('change', listener);
    await abandon(cluster, progress);
  }
}
