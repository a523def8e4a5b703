import * as path from 'node:path';
import { tempDir } from '../../support/files';
import type { History, Observed, Recording } from '../recording';
import { AT_ONCE, SERVERS, controllersFolder } from '../settings';
import { LiveCluster } from './cluster';
import { startGitServer, type GitServer } from '../../support/git-server';
import { sumOf } from './observe';
import { playOnce } from './try';

/** Plays histories on Flux's own controllers. Call `play` as often at once as you like: tries wait for a place. */
export class Rig {
  static async start(): Promise<Rig> {
    controllersFolder();
    const repositories = tempDir();
    const rig = new Rig(repositories, await startGitServer(repositories));
    try {
      while (rig.clusters.length < SERVERS) rig.clusters.push(await LiveCluster.start());
    } catch (error) {
      await rig.stop();
      throw error;
    }
    for (let place = 0; place < AT_ONCE; place++) rig.places.push(...rig.clusters);
    return rig;
  }

  private readonly clusters: LiveCluster[] = [];
  private readonly places: LiveCluster[] = [];
  private readonly waiting: ((cluster: LiveCluster) => void)[] = [];
  private serial = 0;

  private constructor(
    private readonly repositories: string,
    private readonly git: GitServer,
  ) {}

  async play(history: History, tries = 1): Promise<Recording> {
    const all = await Promise.all(Array.from({ length: tries }, () => this.playInTurn(history)));
    const commits = history.commits.map((commit, index) => ({
      ...commit,
      observed: sumOf(all.map((one) => one[index]!)),
    }));
    return { ...history, tries, commits };
  }

  async stop(): Promise<void> {
    this.git.stop();
    await Promise.all(this.clusters.map((cluster) => cluster.stop()));
  }

  private async playInTurn({ commits }: History): Promise<Observed[]> {
    const serial = ++this.serial;
    const remote = { serial, folder: path.join(this.repositories, String(serial)), url: `${this.git.url}/${serial}` };
    const cluster = this.places.shift() ?? (await new Promise<LiveCluster>((resolve) => this.waiting.push(resolve)));
    try {
      return await playOnce(cluster, remote, commits);
    } finally {
      const next = this.waiting.shift();
      if (next) next(cluster);
      else this.places.push(cluster);
    }
  }
}

/** Runs `use` with a rig, which is stopped afterwards. */
export async function withRig<Result>(use: (rig: Rig) => Promise<Result>): Promise<Result> {
  const rig = await Rig.start();
  try {
    return await use(rig);
  } finally {
    await rig.stop();
  }
}
