import * as os from 'node:os';
import { formatApiVersion } from '../../core/identity';
import { jsonEquals, listAt, stringAt, valueAt, type FieldPath, type JsonObject } from '../../core/json';
import type { Call } from '../../core/system/pool';
import type { RunResult } from '../../core/system/run';
import { emitDocument } from '../../core/yaml/emit';
import type { Steps } from '../steps';
import { readMap, type ChartFiles } from './archive';
import { cacheJson, cachedJson, keyOf } from '../cache';
import { copyOf, withCopies } from './copy';
import { causeOf, helm } from './helm';
import type { LoadedChart } from './load';
import { standIn, standInsFor } from './mask';
import { masked, readOutput, withoutText, type ChartObject, type HelmOutput } from './output';
import { isInCrds } from './templates';
import { UNKNOWN, mapScalars, type ReleaseValues } from './values';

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
  /** Takes each `required` value that is missing to be one that only the cluster has. */
  readonly fillsRequired?: boolean;
  asksFor(this: void, api: string): boolean;
}

export type Templated = { readonly objects: readonly ChartObject[] } | { readonly error: string };

/** A minor stands for its newest patch, which any chart for that minor accepts. */
export const ANY_PATCH = '.99';

/** Change it whenever the same request would give another result. */
const FORMAT = 3;

/** Neither the user's cluster nor helm's plugins and settings have a say. */
function environment(isSecond: boolean): Call['env'] {
  const own = Object.keys(process.env).filter((name) => name.startsWith('HELM_'));
  return {
    ...Object.fromEntries(own.map((name) => [name, undefined])),
    KUBECONFIG: os.devNull,
    KUBERNETES_SERVICE_HOST: undefined,
    HELM_NO_PLUGINS: '1',
    TZ: isSecond ? 'Etc/GMT-13' : 'UTC',
    // A render is short and there is one for each core, so Go's threads and an eager collector would only cost time.
    GOGC: '400',
    GOMAXPROCS: '1',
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
    copyOf(chart, {
      kubeVersion,
      isLater: isSecond,
      standIn: request.fillsRequired ? standIn(0, isSecond) : undefined,
    }),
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

/** A chart's CRDs are large, and the same in each of its renders. */
const documents = new WeakMap<ChartFiles, Map<string, HelmOutput>>();

function read({ files }: LoadedChart, text: string): HelmOutput {
  if (!documents.has(files)) documents.set(files, new Map());
  return readOutput(text, documents.get(files));
}

/** The CRDs that the templates may ask for, if each subchart is on. */
function likelyCrds({ chart, skipsCrds, asksFor }: TemplateRequest): ChartObject[] {
  const isAsked = (text: string): boolean =>
    [...text.matchAll(/\bgroup"?:\s*["']?([\w.-]+)/g)].some(([, group]) => asksFor(group!));
  const files = [...chart.files].filter(([file]) => isInCrds(file) && /\.(?:ya?ml|json)$/.test(file));
  return (skipsCrds ? [] : files)
    .map(([file, content]) => `# Source: ${chart.name}/${file}\n${content.toString()}\n`)
    .flatMap((text) => (isAsked(text) ? read(chart, text).objects : []));
}

/** Flux applies `crds/` before it renders, so the templates see those APIs. Only a render tells which they are. */
function* run(given: TemplateRequest, knownCrds?: readonly ChartObject[]): Steps<Templated> {
  const apisWith = (crds: readonly ChartObject[]): string[] =>
    [...new Set([...given.apis, ...crds.flatMap(apisOf).filter(given.asksFor)])].sort();
  const request = { ...given, apis: apisWith(knownCrds ?? likelyCrds(given)) };
  let defaults: JsonObject | undefined;
  const standIns = standInsFor(
    request.values,
    () => (defaults ??= readMap(request.chart.files.get('values.yaml'), 'values.yaml')),
  );
  const [values, others] = standIns.values;
  const isTwice = request.mayBeRandom || request.fillsRequired || !jsonEquals(values, others);
  const calls = [callFor(request, values, false), ...(isTwice ? [callFor(request, others, true)] : [])];
  let [first, second] = (yield* helm(...calls)) as [RunResult, RunResult?];
  // A chart may refuse one stand-in and take the other, so it gets the first twice.
  if (first.status === 0 && second && second.status !== 0) [second] = yield* helm(callFor(request, values, true));

  if (first.status !== 0) {
    const filled =
      given.values.isOpen && !given.fillsRequired ? yield* run({ ...given, fillsRequired: true }) : undefined;
    if (filled && 'objects' in filled) return filled;
    const folder = calls[0]!.args.at(-1)!;
    return { error: standIns.restore(causeOf(first).replaceAll(folder, request.chart.name)) };
  }
  const { objects, fault } = read(given.chart, first.stdout.toString());
  const crds = objects.filter(({ from }) => from === 'crds');
  if (!knownCrds && !jsonEquals(apisWith(crds), request.apis)) return yield* run(given, crds);
  if (fault !== undefined) return { error: standIns.restore(fault) };
  const again = second && [...crds, ...read(given.chart, second.stdout.toString()).objects];
  const steady = again ? masked(objects, again, standIns) : objects;
  const { kubeVersion } = request;
  if (!kubeVersion.endsWith(ANY_PATCH) || !first.stdout.includes(kubeVersion)) return { objects: steady };
  return {
    objects: steady.map((object) =>
      withoutText(
        object,
        kubeVersion,
        kubeVersion.replace(/\d+$/, () => UNKNOWN),
      ),
    ),
  };
}

export function templateKey({ chart, ...rest }: TemplateRequest): string {
  return keyOf(FORMAT, chart.digest, chart.isFolder, rest);
}

/** What this helm makes of a chart, with all masked that is random or not known. It is the same in every run, and is kept. */
export function* template(request: TemplateRequest, requestKey: string, helmVersion: string): Steps<Templated> {
  const key = keyOf(requestKey, helmVersion);
  const cached = cachedJson('renders', key) as Templated | undefined;
  if (cached) return cached;
  const result = yield* withCopies(run(request));
  cacheJson('renders', key, result);
  return result;
}
