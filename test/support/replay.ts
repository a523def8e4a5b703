import * as fs from 'node:fs';
import * as path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseAllDocuments } from 'yaml';
import type { ApiServer } from './api-server';
import { tempDir } from './files';
import { output } from './run';

export interface ReplayOptions {
  /** The root of the source, against which each `spec.path` resolves. */
  root: string;
  /** The folder that `flux bootstrap` was given. */
  entry: string;
  /** By the name of a HelmRelease, the CRDs that its chart installs. */
  charts?: Record<string, any[]>;
}

export interface Replay {
  /** The layers that became ready, in that order. */
  ready: string[];
  /** The layers that never did, however often they were tried. */
  stuck: string[];
  /** Each attempt that failed, with the server's own words. None means that all worked at the first try. */
  failures: string[];
}

const SOURCES = 'source.toolkit.fluxcd.io/v1';

export const documentsOf = (text: string): any[] => parseAllDocuments(text).flatMap((each) => each.toJS() ?? []);

/** Gives a fresh server what `flux bootstrap` leaves behind, short of the controllers. */
export async function bootstrap(server: ApiServer): Promise<void> {
  const client = new Client(server);
  const installed = documentsOf(await output('flux', ['install', '--export']));
  const spec = { interval: '1m', url: 'https://example.com/fleet' };
  const source = { apiVersion: SOURCES, kind: 'GitRepository', metadata: named('flux-system', 'flux-system'), spec };
  const refusal = await client.applyInStages([...installed.filter((each) => stageOf(each) === 0), source]);
  if (refusal) throw new Error(refusal);
}

/**
 * Does the work of Flux's controllers on a real API server. Each layer is built by `flux build`, then dry-run and
 * applied stage by stage once its dependencies are ready. The timing is the worst that Flux allows: the layer that was
 * created last goes first, and a chart is installed only when no layer can get any further without it.
 */
export async function replay(server: ApiServer, { root, entry, charts = {} }: ReplayOptions): Promise<Replay> {
  const client = new Client(server);
  const result: Replay = { ready: [], stuck: [], failures: [] };
  const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
  const first = {
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    metadata: named('flux-system', 'flux-system'),
    spec: { interval: '10m', path: `./${entry}`, prune: true, sourceRef },
  };
  const [layers, releases] = [[first] as any[], [] as any[]];
  const [built, applied, done] = [new Map<any, any[]>(), new Set<any>(), new Set<string>()];
  const fail = ({ metadata }: any, why: string) => !result.failures.push(`${metadata.name}: ${why}`);

  const isFree = ({ kind, metadata, spec }: any) =>
    (spec.dependsOn ?? []).every((other: any) => done.has(keyOf(kind, { ...metadata, ...other })));
  const has = ({ metadata }: any, apiVersion: string, { kind, name, namespace }: any) =>
    client.exists({ apiVersion, kind, metadata: named(namespace ?? metadata.namespace, name) });
  const lacks = async (object: any, references: any[] = []) => {
    for (const each of references) if (!each.optional && !(await has(object, 'v1', each))) return each;
  };

  const apply = async (layer: any) => {
    if (applied.has(layer) || !isFree(layer) || !(await has(layer, SOURCES, layer.spec.sourceRef))) return false;
    const lacking = await lacks(layer, layer.spec.postBuild?.substituteFrom);
    if (lacking) return fail(layer, `${lacking.kind} ${lacking.name} not found`);
    const objects = built.get(layer) ?? (await build(root, layer));
    built.set(layer, objects);
    const refusal = await client.applyInStages(objects);
    if (refusal) return fail(layer, refusal);
    layers.push(...objects.filter(({ kind }) => kind === 'Kustomization'));
    releases.push(...objects.filter(({ kind }) => kind === 'HelmRelease'));
    return !!applied.add(layer);
  };

  const finish = async (layer: any) => {
    const { metadata, spec } = layer;
    if (!applied.has(layer) || done.has(keyOf(layer.kind, metadata))) return false;
    const checks = (spec.healthChecks ?? []).map((check: any) => ({ kind: check.kind, metadata: check }));
    const awaited: any[] = spec.wait ? built.get(layer) : checks;
    const slow = awaited.filter(({ kind }) => kind === 'HelmRelease' || kind === 'Kustomization');
    if (!slow.every((each) => done.has(keyOf(each.kind, each.metadata)))) return false;
    result.ready.push(metadata.name);
    return !!done.add(keyOf(layer.kind, metadata));
  };

  const install = async (release: any) => {
    const { kind, metadata, spec } = release;
    if (done.has(keyOf(kind, metadata)) || !isFree(release) || (await lacks(release, spec.valuesFrom))) return false;
    if (!(await has(release, SOURCES, spec.chartRef ?? spec.chart.spec.sourceRef))) return false;
    const name = spec.targetNamespace ?? metadata.namespace;
    const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
    const storage = { apiVersion: 'v1', kind: 'ConfigMap', metadata: named(name, `chart-${metadata.name}`) };
    const crds = charts[metadata.name] ?? [];
    const refusal = await client.applyInStages([
      ...crds,
      ...(spec.install?.createNamespace ? [namespace] : []),
      storage,
    ]);
    return refusal ? fail(release, refusal) : !!done.add(keyOf(kind, metadata));
  };

  const advance = async () => {
    for (const layer of layers.toReversed()) if ((await apply(layer)) || (await finish(layer))) return true;
    for (const release of releases) if (await install(release)) return true;
    return false;
  };
  while (await advance());
  result.stuck = layers.map(({ metadata }) => metadata.name).filter((name) => !result.ready.includes(name));
  return { ...result, failures: [...new Set(result.failures)] };
}

const named = (namespace: string, name: string) => ({ namespace, name });
const keyOf = (kind: string, { namespace, name }: any) => `${kind} ${namespace}/${name}`;

function stageOf({ kind }: any): number {
  return ['CustomResourceDefinition', 'Namespace', 'ClusterRole'].includes(kind) ? 0 : kind.endsWith('Class') ? 1 : 2;
}

/** `flux build` writes into the folder that it builds, so it gets a copy. */
async function build(root: string, layer: any): Promise<any[]> {
  const folder = tempDir({ 'layer.json': JSON.stringify(layer) });
  fs.cpSync(path.join(root, layer.spec.path), path.join(folder, 'files'), { recursive: true });
  const { name, namespace } = layer.metadata;
  const args = ['--namespace', namespace, '--path', 'files', '--kustomization-file', 'layer.json', '--dry-run'];
  return documentsOf(await output('flux', ['build', 'kustomization', name, ...args], { cwd: folder }));
}

class Client {
  constructor(private readonly server: ApiServer) {}

  async exists(object: any): Promise<boolean> {
    const route = await this.routeOf(object);
    return route !== undefined && (await this.server.request('GET', route)).status === 200;
  }

  /** Gives the first refusal, if there is one. Stages before it stay applied. */
  async applyInStages(objects: any[]): Promise<string | undefined> {
    for (const stage of [0, 1, 2].map((number) => objects.filter((each) => stageOf(each) === number))) {
      for (const query of ['&dryRun=All', '']) {
        for (const object of stage) {
          const route = await this.routeOf(object);
          if (route === undefined) return `no matches for kind ${object.kind} in ${object.apiVersion}`;
          const url = `${route}?fieldManager=kustomize-controller&force=true${query}`;
          const { status, body } = await this.server.request('PATCH', url, object, 'application/apply-patch+yaml');
          if (status >= 300) return `${object.kind} ${object.metadata.name}: ${body.message ?? body}`;
        }
      }
      for (const { kind, spec } of stage) if (kind === 'CustomResourceDefinition') await this.served(spec);
    }
    return undefined;
  }

  private async served({ group, names, versions }: any): Promise<void> {
    const apiVersion = `${group}/${versions.find((version: any) => version.storage).name}`;
    for (let tries = 0; !(await this.routeOf({ apiVersion, kind: names.kind, metadata: {} })); tries++) {
      if (tries === 600) throw new Error(`${names.kind}.${group} was never established.`);
      await sleep(50);
    }
  }

  private async routeOf({ apiVersion, kind, metadata }: any): Promise<string | undefined> {
    const base = `${apiVersion.includes('/') ? '/apis' : '/api'}/${apiVersion}`;
    const { body } = await this.server.request('GET', base);
    const resource = body.resources?.find((each: any) => each.kind === kind && !each.name.includes('/'));
    const scope = resource?.namespaced && metadata.namespace ? `/namespaces/${metadata.namespace}` : '';
    return resource && `${base}${scope}/${resource.name}/${metadata.name}`;
  }
}
