import * as path from 'node:path';
import { tempDir } from '../../support/files';
import { startGitServer } from '../../support/git-server';
import { commitBetween, nameOf, type Observed } from '../recording';
import { LiveCluster } from './cluster';
import { Isolation } from './isolation';
import { playOnce } from './try';

/** Gives one tree to a cluster of its own. `live` are the ConfigMaps and CRDs that it then holds. */
export async function survey(files: Record<string, string>): Promise<{ observed: Observed; live: any[] }> {
  const [repositories, commits] = [tempDir(), [commitBetween('All', {}, files)]];
  const [git, cluster] = [await startGitServer(repositories), await LiveCluster.start()];
  const live: any[] = [];
  try {
    const remote = { serial: 1, folder: path.join(repositories, '1'), url: `${git.url}/1` };
    const [observed] = await playOnce(cluster, remote, commits, async () => {
      live.push(...(await cluster.api.list('ConfigMap')), ...(await cluster.api.list('CustomResourceDefinition')));
    });
    return { observed: observed!, live: new Isolation(commits, 1).outward(live) };
  } finally {
    git.stop();
    await cluster.stop();
  }
}

/** By name, the labels, annotations and data of objects. The server stores a null among them as empty text. */
export function essenceOf(bodies: any[]): Record<string, unknown> {
  const parts = ({ metadata, data }: any) => [metadata.labels ?? {}, metadata.annotations ?? {}, data ?? {}];
  const named = Object.fromEntries(bodies.map((body) => [nameOf(body.kind, body.metadata), parts(body)]));
  return JSON.parse(JSON.stringify(named, (_, value) => value ?? ''));
}
