import * as fs from 'node:fs';
import { hideCredentials } from '../../core/credentials';
import { FluxcdkError } from '../../core/errors';
import { isObject, parseJson, stringAt, type JsonObject } from '../../core/json';
import { readFileText } from '../../core/system/read';
import { runProgram } from '../../core/system/run';
import { Interrupted, type Deadline } from './deadline';
import { KubectlError, failureOf, type Failure } from './failure';
import type { ConnectionOptions, KubeContext } from './options';

const POD_NAMESPACE_FILE = '/var/run/secrets/kubernetes.io/serviceaccount/namespace';
/** Twice the longest that a webhook may take, so that only a dead connection reaches it. */
const REQUEST_TIMEOUT = '--request-timeout=60s';
const PARALLEL_RUNS = 4;

export interface KubectlOutput {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** The real kubectl, bound to one context and one deadline. */
export class Kubectl {
  private hasAnswered = false;

  constructor(
    readonly context: KubeContext,
    readonly deadline: Deadline,
    private readonly flags: readonly string[],
  ) {}

  async run(args: readonly string[], input?: string): Promise<KubectlOutput> {
    const options = { input, signal: this.deadline.signal, seconds: this.deadline.seconds };
    const { status, stdout, stderr } = await runProgram('kubectl', [...args, ...this.flags], options);
    return { ok: status === 0, stdout: stdout.toString(), stderr };
  }

  /** One GET of a path on the API server, without the credentials of URLs in the reply. It fails with a `KubectlError`. */
  async getOnce(route: string): Promise<JsonObject> {
    const { ok, stdout, stderr } = await this.run(['get', `--raw=${route}`]);
    if (!ok) throw new KubectlError(failureOf(stderr));
    const body = parseJson(stdout, (_, value) => (typeof value === 'string' ? hideCredentials(value) : value));
    if (isObject(body)) return body;
    throw new KubectlError({ message: `The reply to ${route} is not a Kubernetes object.`, nature: 'doubtful' });
  }

  /** A GET that is retried while its failure is transient. A 404 is an answer: there is nothing. */
  async get(route: string): Promise<JsonObject | undefined> {
    let since = 0;
    let last: Failure | undefined;
    try {
      for (let attempt = 0; ; attempt++) {
        try {
          return await this.getOnce(route);
        } catch (error) {
          if (!(error instanceof KubectlError)) throw error;
          if (error.failure.nature !== last?.nature) since = Date.now();
          last = error.failure;
          if (last.reason === 'NotFound') return undefined;
          if (!this.shouldRetry(last, since)) throw error;
        }
        await this.deadline.pause(attempt);
      }
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
      throw new Interrupted(`${error.message} reading ${route}: ${last?.message ?? 'the server did not answer'}`);
    }
  }

  /** Whether to try again something that has been failing since a moment. */
  shouldRetry({ nature }: Failure, since: number): boolean {
    if (nature === 'transient' || (nature === 'unreachable' && this.hasAnswered)) return true;
    return nature !== 'permanent' && Date.now() - since < this.deadline.patience;
  }

  /** The server's API groups. As a first request, it tells a cluster that cannot be used from one that lacks an API. */
  async reach(): Promise<JsonObject> {
    try {
      const groups = await this.get('/apis');
      if (!groups) throw new FluxcdkError('it is not a Kubernetes API server.');
      this.hasAnswered = true;
      return groups;
    } catch (error) {
      if (!(error instanceof FluxcdkError)) throw error;
      throw new FluxcdkError(`Cannot use ${this.context.server} (context ${this.context.name}): ${error.message}`);
    }
  }
}

/** Maps items with a few runs of kubectl at a time. */
export async function mapInParallel<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: PARALLEL_RUNS }, worker));
  return results;
}

/** The cluster around a Pod that has no kubeconfig, to which kubectl falls back. */
function surroundingCluster(): KubeContext | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port, POD_NAMESPACE } = process.env;
  if (!host || !port || !fs.existsSync(POD_NAMESPACE_FILE)) return undefined;
  const namespace = POD_NAMESPACE || readFileText(POD_NAMESPACE_FILE).trim();
  return { name: 'in-cluster', server: `https://${host.includes(':') ? `[${host}]` : host}:${port}`, namespace };
}

/** Works out which cluster is meant, without talking to it. */
export async function kubectlFor({ kubeconfig, context }: ConnectionOptions, deadline: Deadline): Promise<Kubectl> {
  // An empty value is an unset variable in a script. kubectl would take it to mean the default cluster.
  if (kubeconfig === '' || context === '') {
    throw new FluxcdkError(`The ${context === '' ? 'name of the context' : 'path of the kubeconfig'} is empty.`);
  }
  const file = kubeconfig === undefined ? [] : [`--kubeconfig=${kubeconfig}`];
  const chosen = context === undefined ? [] : [`--context=${context}`];
  const view = ['config', 'view', '--minify', '--output=json', ...file, ...chosen];
  const { stdout, stderr } = await runProgram('kubectl', view, { signal: deadline.signal });

  const config = parseJson(stdout.toString());
  const name = stringAt(config, 'contexts', 0, 'name');
  const server = stringAt(config, 'clusters', 0, 'cluster', 'server');
  if (name !== undefined && server !== undefined) {
    const namespace = stringAt(config, 'contexts', 0, 'context', 'namespace') ?? 'default';
    const found = { name, server: server.replace(/\/\/[^/]*@/, '//'), namespace };
    // Naming the context in each run keeps a `kubectl config use-context` elsewhere from switching clusters midway.
    return new Kubectl(found, deadline, [...file, `--context=${name}`, REQUEST_TIMEOUT]);
  }

  if (name !== undefined) throw new FluxcdkError(`The context ${name} names no server.`);
  if (!stderr.includes('current-context must exist')) {
    throw new FluxcdkError(`Cannot use the kubeconfig: ${failureOf(stderr).message}`);
  }
  const surrounding = kubeconfig === undefined ? surroundingCluster() : undefined;
  // Any flag that changes the client's settings turns kubectl's fallback off.
  if (surrounding) return new Kubectl(surrounding, deadline, []);
  throw new FluxcdkError('kubectl has no current context. Name a cluster with --context, --kubeconfig or KUBECONFIG.');
}
