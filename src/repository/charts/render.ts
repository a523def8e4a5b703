import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { formatApiVersion } from '../../core/identity';
import { jsonEquals, listAt, stringAt, valueAt, type FieldPath, type JsonObject } from '../../core/json';
import type { Call } from '../../core/system/pool';
import type { RunResult } from '../../core/system/run';
import { temporaryFolder, writeFiles, type TemporaryFolder } from '../../core/system/write';
import { emitDocument } from '../../core/yaml/emit';
import type { Steps } from '../steps';
import { readMap } from './archive';
import { cacheRender, cachedRender, keyOf } from './cache';
import { causeOf, helm } from './helm';
import type { LoadedChart } from './load';
import { standInsFor } from './mask';
import { masked, readOutput, type ChartObject, type HelmOutput } from './output';
import { renderable } from './templates';
import { mapScalars, type ReleaseValues } from './values';

/** All that `helm template` is given. */
export interface TemplateRequest {
  readonly chart: LoadedChart;
  readonly values: ReleaseValues;
  readonly name: string;
  readonly namespace: string;
  readonly kubeVersion: string;
  readonly apis: readonly string[];
  readonly skipsCrds: boolean;
  readonly mayBeRandom: boolean;
  asksFor(this: void, api: string): boolean;
}

export type Templated = { readonly objects: readonly ChartObject[] } | { readonly error: string };

/** Change it whenever the same request would give another result. */
const FORMAT = 1;

/** Copies of charts for helm to read, which last as long as some render needs one. */
const copies = { users: 0, folders: new Map<string, TemporaryFolder>() };

function copyOf({ chart: { digest, files, isFolder }, kubeVersion }: TemplateRequest, isLater: boolean): string {
  const key = [digest, kubeVersion, isFolder, isLater].join();
  if (!copies.folders.has(key)) {
    copies.folders.set(key, temporaryFolder('chart'));
    writeFiles(copies.folders.get(key)!.path, renderable(files, { kubeVersion, isFolder, isLater }));
  }
  return copies.folders.get(key)!.path;
}

/** Neither the user's cluster nor helm's plugins and settings have a say. */
function environment(isSecond: boolean): Call['env'] {
  const own = Object.keys(process.env).filter((name) => name.startsWith('HELM_'));
  return {
    ...Object.fromEntries(own.map((name) => [name, undefined])),
    KUBECONFIG: os.devNull,
    KUBERNETES_SERVICE_HOST: undefined,
    HELM_NO_PLUGINS: '1',
    TZ: isSecond ? 'Etc/GMT-13' : 'UTC',
    // A render is short and there is one for each core, so Go's collector would only cost time.
    GOGC: 'off',
    GOMEMLIMIT: '512MiB',
  };
}

const flagFor = (field: FieldPath): string =>
  field
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${step.replace(/[\\.,=[]/g, '\\$&')}`))
    .join('')
    .slice(1);

function callFor(request: TemplateRequest, values: JsonObject, isSecond: boolean): Omit<Call, 'program'> {
  const { chart, name, namespace, kubeVersion, apis, skipsCrds } = request;
  const integers: string[] = [];
  mapScalars(values, (scalar, field) =>
    typeof scalar === 'bigint' ? integers.push(`--set=${flagFor(field)}=${scalar}`) : 0,
  );
  const isLater =
    isSecond && request.mayBeRandom && [...chart.files.values()].some((file) => /\bnow\s*[|)}-]/.test(file.toString()));
  const args = [
    'template',
    `--namespace=${namespace}`,
    `--kube-version=${kubeVersion}`,
    ...apis.map((api) => `--api-versions=${api}`),
    '--values=-',
    ...integers,
    ...(skipsCrds || isSecond ? [] : ['--include-crds']),
    '--',
    name,
    copyOf(request, isLater),
  ];
  return { args, input: emitDocument(values), env: environment(isSecond), label: `Rendering ${namespace}/${name}` };
}

function apisOf({ body }: ChartObject): string[] {
  const [group = '', kind] = [stringAt(body, 'spec', 'group'), stringAt(body, 'spec', 'names', 'kind')];
  return listAt(body, 'spec', 'versions')
    .filter((version) => valueAt(version, 'served') === true)
    .map((version) => formatApiVersion(group, stringAt(version, 'name') ?? ''))
    .flatMap((api) => [api, `${api}/${kind}`]);
}

/** Flux applies `crds/` before it renders, so the templates see those APIs. */
function ownApis({ chart, skipsCrds, asksFor }: TemplateRequest, parsed: Map<string, HelmOutput>): string[] {
  const isAsked = (text: string): boolean =>
    [...text.matchAll(/\bgroup"?:\s*["']?([\w.-]+)/g)].some(([, group]) => asksFor(`${group}/`));
  const files = skipsCrds ? [] : [...chart.files].filter(([file]) => /^crds\/.*\.(?:ya?ml|json)$/.test(file));
  return files
    .filter(([, content]) => isAsked(content.toString()))
    .flatMap(
      ([file, content]) => readOutput(`# Source: ${chart.name}/${file}\n${content.toString()}\n`, parsed).objects,
    )
    .flatMap(apisOf);
}

function* run(given: TemplateRequest, parsed = new Map<string, HelmOutput>()): Steps<Templated> {
  const withApis = (more: readonly string[]): TemplateRequest => ({
    ...given,
    apis: [...new Set([...given.apis, ...more.filter(given.asksFor)])],
  });
  const own = ownApis(given, parsed);
  const request = withApis(own);
  let defaults: JsonObject | undefined;
  const standIns = standInsFor(
    request.values,
    () => (defaults ??= readMap(request.chart.files.get('values.yaml'), 'values.yaml')),
  );
  const [values, others] = standIns.values;
  const isTwice = request.mayBeRandom || !jsonEquals(values, others);
  const calls = [callFor(request, values, false), ...(isTwice ? [callFor(request, others, true)] : [])];
  let [first, second] = (yield* helm(...calls)) as [RunResult, RunResult?];
  // A chart may refuse one stand-in and take the other, so it gets the first twice.
  if (first.status === 0 && second && second.status !== 0) [second] = yield* helm(callFor(request, values, true));

  if (first.status !== 0) {
    const folder = calls[0]!.args.at(-1)!;
    return { error: standIns.restore(causeOf(first).replaceAll(folder, request.chart.name)) };
  }
  const { objects, fault } = readOutput(first.stdout.toString(), parsed);
  const crds = objects.filter(({ from }) => from === 'crds');
  // Only now is it known which subcharts are on, and bring their CRDs.
  const whole = withApis([...own, ...crds.flatMap(apisOf)]);
  if (whole.apis.length > request.apis.length) return yield* run(whole, parsed);
  if (fault !== undefined) return { error: standIns.restore(fault) };
  if (!second) return { objects };
  return { objects: masked(objects, [...crds, ...readOutput(second.stdout.toString(), parsed).objects], standIns) };
}

/** Tells one installed helm from another, without running it. */
function helmOnPath(): string {
  const files = (process.env.PATH ?? '')
    .split(path.delimiter)
    .flatMap((folder) => ['helm', 'helm.exe'].map((name) => path.join(folder, name)));
  const found = files.find((file) => fs.existsSync(file));
  return found === undefined ? '' : String(fs.statSync(found).size);
}

export function templateKey({ chart, ...rest }: TemplateRequest): string {
  return keyOf(FORMAT, chart.digest, chart.isFolder, rest);
}

/** What helm makes of a chart, with all masked that is random or not known. It is the same in every run, and is kept. */
export function* template(request: TemplateRequest, key = templateKey(request)): Steps<Templated> {
  const cached = cachedRender(key) as (Templated & { helm?: string }) | undefined;
  // A newer helm may cure a failure.
  if (cached && ('objects' in cached || cached.helm === helmOnPath())) return cached;
  copies.users++;
  try {
    const result = yield* run(request);
    cacheRender(key, 'error' in result ? { ...result, helm: helmOnPath() } : result);
    return result;
  } finally {
    if (--copies.users === 0) {
      for (const folder of copies.folders.values()) folder.remove();
      copies.folders.clear();
    }
  }
}
