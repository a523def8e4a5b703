import { once } from 'node:events';
import * as fs from 'node:fs';
import * as http from 'node:http';
import type { AddressInfo } from 'node:net';
import * as path from 'node:path';
import type { JsonObject } from '../../src/core/json';
import type { Manifest } from '../../src/core/manifest';
import { HELM_RELEASE } from '../../src/flux/kinds';
import type { Rendered, RenderRequest } from '../../src/repository/charts/rendered';
import { provenanceOf } from '../../src/repository/provenance';
import { readRepository, type ReadOptions } from '../../src/repository/read';
import { runSteps, type Steps } from '../../src/repository/steps';
import { tempDir } from './files';
import { fluxObject } from './repository';
import { output } from './run';

/** The files of a chart in `folder`, called after that. */
export function chartIn(folder: string, files: Record<string, string>, metadata: object = {}): Record<string, string> {
  const own = JSON.stringify({ apiVersion: 'v2', name: path.basename(folder), version: '1.0.0', ...metadata });
  return Object.fromEntries(
    Object.entries({ 'Chart.yaml': own, ...files }).map(([name, text]) => [`${folder}/${name}`, text]),
  );
}

/** A template for a ConfigMap, each of whose values is a template's expression. */
export function showing(data: Record<string, string>, name = '{{ .Release.Name }}'): string {
  const lines = Object.entries(data).map(([key, expression]) => `  ${key}: {{ ${expression} | quote }}\n`);
  return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n${lines.join('')}`;
}

export const release = (name: string, spec: JsonObject): JsonObject =>
  fluxObject('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, spec);

export const source = (kind: string, name: string, spec: JsonObject): JsonObject =>
  fluxObject('source.toolkit.fluxcd.io/v1', kind, name, spec);

export const fromGit = (chart: string, more: JsonObject = {}): JsonObject => ({
  chart: { spec: { chart, sourceRef: { kind: 'GitRepository', name: 'flux-system' }, ...more } },
});

export const fromRepository = (chart: string, version: string, name = 'charts', more: JsonObject = {}): JsonObject =>
  fromGit(chart, { version, sourceRef: { kind: 'HelmRepository', name }, ...more });

/** What becomes of each release of the first cluster, by its name. */
export async function renderAll(
  options: ReadOptions & Omit<RenderRequest, 'release'>,
  run: (steps: Steps<Rendered[]>) => Rendered[] | Promise<Rendered[]> = runSteps,
): Promise<Record<string, any>> {
  const [cluster] = (await readRepository(options)).fleet.clusters;
  const releases = cluster!.objects.ofKind(HELM_RELEASE);
  const results = await run(
    provenanceOf(cluster!).charts.render(releases.map((each) => ({ ...options, release: each }))),
  );
  return Object.fromEntries(results.map((result, index) => [releases[index]!.id.name, result]));
}

export function objectsOf(result: any): Manifest[] {
  if (!result.model) throw new Error(result.message ?? result.description);
  return result.model.objects;
}

/** The data of a release's ConfigMaps. */
export const dataOf = (result: any): any => Object.assign({}, ...objectsOf(result).map(({ body }) => body.data));

/** Packs a chart, and gives the archive's path. */
export async function packChart(files: Record<string, string>, version: string, destination: string): Promise<string> {
  const name = Object.keys(files)[0]!.split('/')[0]!;
  await output('helm', ['package', path.join(tempDir(files), name), `--version=${version}`, '-d', destination]);
  return path.join(destination, `${name}-${version}.tgz`);
}

export interface ChartServer {
  readonly url: string;
  /** What it serves. Below `/private/` it serves the same, to `me` with the password `hunter2`. */
  readonly folder: string;
  readonly requests: string[];
  readonly stop: () => void;
}

export async function startChartServer(): Promise<ChartServer> {
  const [folder, requests] = [tempDir(), [] as string[]];
  const server = http.createServer(({ url = '', headers }, response) => {
    requests.push(url);
    const file = path.join(folder, path.basename(url));
    if (url.startsWith('/private/') && headers.authorization !== `Basic ${btoa('me:hunter2')}`)
      response.writeHead(401).end();
    else if (fs.existsSync(file)) response.end(fs.readFileSync(file));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, folder, requests, stop: () => server.close().closeAllConnections() };
}

/** Runs some work with another value of a variable. */
export async function withEnv<Result>(name: string, value: string, work: () => Promise<Result>): Promise<Result> {
  const before = process.env[name];
  process.env[name] = value;
  try {
    return await work();
  } finally {
    process.env[name] = before;
  }
}

/** Runs some work on a machine that has git, and no helm. */
export async function withoutHelm<Result>(work: () => Promise<Result>): Promise<Result> {
  const folder = tempDir();
  const git = process.env
    .PATH!.split(path.delimiter)
    .map((each) => path.join(each, 'git'))
    .find(fs.existsSync);
  fs.symlinkSync(git!, path.join(folder, 'git'));
  return withEnv('PATH', folder, work);
}
