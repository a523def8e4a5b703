import fc from 'fast-check';
import { helmValues } from '../../src/analysis/rules/helm/helm-values';
import { looseObjects } from '../../src/core/fleet';
import { isObject, withValue, type JsonObject, type JsonValue } from '../../src/core/json';
import { manifestOf, type Manifest } from '../../src/core/manifest';
import { NO_ORIGIN } from '../../src/core/origin';
import type { ChartDefinition } from '../../src/cdk/resource';
import { contextOf } from '../../src/analysis/rules/run';
import type { Problem } from '../../src/analysis/rules/rule';
import { Catalog } from '../../src/kubernetes/catalog';
import { tempDir } from './files';
import { run } from './run';

/** Gives helm a home of its own, and charts a cache, with none of the developer's repositories, logins or clusters. */
export function isolateHelm(): void {
  const home = tempDir();
  const homes = { HELM_CACHE_HOME: home, HELM_CONFIG_HOME: home, HELM_DATA_HOME: home, DOCKER_CONFIG: home };
  Object.assign(process.env, homes, { KUBECONFIG: `${home}/none`, XDG_CACHE_HOME: home });
}

/** What the rule `helm-values` says about a release of the chart. */
export function valueProblems(chart: ChartDefinition, spec: object, facts: Partial<Manifest> = {}): Problem[] {
  const body = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', metadata: { name: 'a' }, spec };
  const release = { ...manifestOf(body as JsonObject, NO_ORIGIN), chartValues: chart, ...facts };
  const cluster = looseObjects([release]);
  return [...helmValues.check(cluster, contextOf(cluster, new Catalog([])))];
}

export async function helmAccepts(chart: string, values: JsonObject): Promise<boolean> {
  const args = ['template', chart, '--kube-version=1.34.0', '--values=-'];
  const { status, stderr } = await run('helm', args, { input: JSON.stringify(values) });
  if (status !== 0 && !/- at '/.test(stderr)) throw new Error(`helm failed for another reason: ${stderr}`);
  return status === 0;
}

const VALUES: JsonValue[] = [null, true, false, 0, 3, -1, 1.5, '', 'text', [], ['text'], [{}], {}, { extra: 1 }];

function* pathsOf(values: JsonObject, path: string[] = []): Iterable<string[]> {
  yield [...path, 'extra'];
  for (const [key, value] of Object.entries(values)) {
    yield [...path, key];
    if (isObject(value)) yield* pathsOf(value, [...path, key]);
  }
}

/** Values that each set one or two of the keys of `example`, or a key beside them, to anything. */
export function randomValues(example: JsonObject, count: number, start: JsonObject = {}): JsonObject[] {
  const change = fc.tuple(fc.constantFrom(...pathsOf(example)), fc.constantFrom(...VALUES));
  const samples = fc.sample(fc.array(change, { minLength: 1, maxLength: 2 }), {
    seed: 1,
    numRuns: count,
    unbiased: true,
  });
  return samples.map((changes) => changes.reduce((values, [path, value]) => withValue(values, path, value), start));
}
