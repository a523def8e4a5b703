import { spawn, type ChildProcess } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { freePorts, startApiServer, type ApiServer } from '../../support/api-server';
import { tempDir } from '../../support/files';
import { output } from '../../support/run';
import { AT_ONCE, CONTROLLERS, controllersFolder } from '../settings';
import { Api, type Kind } from './api';

/** Each program with its flags. Unless told otherwise, every one of them listens on all interfaces. */
async function programsFor(kubeconfig: string): Promise<[string, string[]][]> {
  const storage = `127.0.0.1:${(await freePorts(1))[0]}`;
  const own = {
    'source-controller': [`--storage-path=${tempDir()}`, `--storage-addr=${storage}`, `--storage-adv-addr=${storage}`],
    // A health check holds a worker, so each try gets the four that a cluster of its own would have.
    'kustomize-controller': [`--concurrent=${4 * AT_ONCE}`],
    'helm-controller': [`--concurrent=${4 * AT_ONCE}`],
  };
  const common = [
    '--metrics-addr=127.0.0.1:0',
    '--health-addr=127.0.0.1:0',
    '--events-addr=',
    '--requeue-dependency=3s',
  ];
  const builtIn = 'namespace,garbagecollector,pvc-protection,serviceaccount,clusterrole-aggregation';
  return [
    [
      'kube-controller-manager',
      [`--kubeconfig=${kubeconfig}`, '--secure-port=0', '--leader-elect=false', `--controllers=${builtIn}`],
    ],
    ...CONTROLLERS.map((name): [string, string[]] => [path.join(controllersFolder(), name), [...common, ...own[name]]]),
  ];
}

/** An API server with Flux's controllers, all on loopback. It has no nodes. */
export class LiveCluster {
  static async start(): Promise<LiveCluster> {
    const cluster = new LiveCluster(await startApiServer());
    try {
      await cluster.installFlux();
      return cluster;
    } catch (error) {
      await cluster.stop();
      throw error;
    }
  }

  readonly api: Api;
  /** Emits `change` with each Flux object as it changes, and whether it is gone. */
  readonly events = new EventEmitter().setMaxListeners(0);
  private readonly children: ChildProcess[] = [];
  private readonly health = new AbortController();

  private constructor(private readonly server: ApiServer) {
    this.api = new Api(server);
  }

  /** Throws once a controller or a watch has ended, since a fleet would then look stuck. */
  assertRunning(): void {
    this.health.signal.throwIfAborted();
  }

  async stop(): Promise<void> {
    // These exits are no failure, and the logs may be gone already.
    for (const child of this.children) child.removeAllListeners('exit');
    const running = this.children.filter((child) => child.exitCode === null && child.signalCode === null);
    await Promise.all(running.map((child) => (child.kill('SIGKILL'), once(child, 'exit'))));
    await this.server.stop();
  }

  private async installFlux(): Promise<void> {
    const { kubeconfig } = this.server;
    const manifests = await output('flux', ['install', '--export', `--components=${CONTROLLERS.join()}`]);
    const input = manifests
      .split(/^---$/m)
      .filter((text) => /^kind: CustomResourceDefinition$/m.test(text))
      .join('---');
    const kubectl = [`--kubeconfig=${kubeconfig}`, `--cache-dir=${tempDir()}`];
    await output('kubectl', [...kubectl, 'create', '--validate=false', '--filename=-'], { input });
    await output('kubectl', [...kubectl, 'wait', '--for=condition=Established', '--timeout=5m', 'crd', '--all']);

    for (const kind of ['GitRepository', 'HelmChart', 'HelmRelease', 'Kustomization'] as const) {
      await this.follow(kind, (object, gone) => this.events.emit('change', object, gone));
    }
    // Nothing else would bind a claim, and a health check waits for that.
    await this.follow('PersistentVolumeClaim', async (claim, gone) => {
      if (!gone && claim.status.phase !== 'Bound')
        await this.api.patch(claim, { status: { phase: 'Bound' } }, '/status');
    });
    for (const [command, args] of await programsFor(kubeconfig)) await this.launch(command, args);
  }

  private async follow(kind: Kind, react: (object: any, gone: boolean) => unknown): Promise<void> {
    const changes = await this.api.watch(kind);
    const loop = async () => {
      for await (const { type, object } of changes) await react(object, type === 'DELETED');
    };
    loop().catch((error) => this.health.abort(error));
  }

  private async launch(command: string, args: string[]): Promise<void> {
    const home = tempDir();
    const env = {
      PATH: process.env.PATH,
      KUBECONFIG: this.server.kubeconfig,
      HOME: home,
      TMPDIR: home,
      RUNTIME_NAMESPACE: 'flux-system',
      // Spends memory to save processor time.
      GOGC: '400',
    };
    const logFile = path.join(home, 'log');
    const log = fs.openSync(logFile, 'a');
    const child = spawn(command, args, { env, stdio: ['ignore', log, log] });
    fs.closeSync(log);
    await once(child, 'spawn');
    this.children.push(child);
    child.on('exit', () =>
      this.health.abort(new Error(`${command} ended:\n${fs.readFileSync(logFile, 'utf8').slice(-3000)}`)),
    );
  }
}
