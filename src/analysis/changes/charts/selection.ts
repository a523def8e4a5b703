import type { PreparedChart } from '../../../core/fleet';
import { API_SERVICE, CRD, type ObjectId } from '../../../core/identity';
import { jsonEquals, valueAt, type JsonValue } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { memoize } from '../../../core/memoize';
import { emitDocument } from '../../../core/yaml/emit';
import { HELM_RELEASE } from '../../../flux/kinds';
import { referencesOf } from '../../../flux/references';
import type { Prepared } from '../../../repository/charts/rendered';
import type { Subject } from '../../analyze';
import { textsWith } from '../../releases/capabilities';
import type { ReadCluster } from '../failures';
import { hiddenInputsOf } from './hidden-inputs';

/** One cluster in two versions of a repository. It is in at least one. */
export type Versions = readonly [before: Version | undefined, after: Version | undefined];
export type Version = Subject & ReadCluster;

const REFERENCES = new Set(['chart', 'chartRef', 'valuesFrom', 'sourceRef', 'sources', 'include']);
/** What counts for a render, of a release and of its sources. */
const SPEC =
  'chart chartRef values valuesFrom postRenderers commonMetadata releaseName targetNamespace url ref version valuesFiles ' +
  'layerSelector bucketName endpoint prefix include artifacts';

/** An object, and those that it takes a chart or values from. */
function withSources(object: Manifest, cluster: Subject): Manifest[] {
  const all = new Set([object]);
  // That gives its generator for an artifact.
  const find = (id: ObjectId) => cluster.objects.get(id) ?? cluster.provenance?.charts.context.lookup(id);
  for (const each of all) {
    for (const { field, target } of referencesOf(each))
      all.add((REFERENCES.has(String(field[1])) && find(target)) || each);
  }
  return [...all];
}

/** What goes into a release. Where its chart is not at hand, that is what is written of it, in the lock too. */
function inputsOf(release: Manifest, cluster: Subject): JsonValue {
  const prepared = cluster.charts?.get(release.key);
  if (prepared) return prepared.key;
  const { charts } = cluster.provenance ?? {};
  const pins = charts?.context.lock.filter(({ user }) => user === charts.userOf(release)) ?? [];
  const written = withSources(release, cluster).map(({ body }) =>
    [body.data, body.stringData, ...SPEC.split(' ').map((key) => valueAt(body, 'spec', key))].map(
      (part) => part ?? null,
    ),
  );
  return [written, pins.map(({ digest }) => digest ?? null), charts?.digestOfPart(release) ?? null];
}

export interface ChangedReleases {
  /** The keys of the releases that Helm is given otherwise than before. */
  readonly changed: ReadonlySet<string>;
  /** Those that are on both sides, with other values from a Secret or other ciphertext. */
  readonly hidden: ReadonlySet<string>;
}

export function changedReleases(versions: Versions): ChangedReleases {
  const [changed, hidden] = [new Set<string>(), new Set<string>()];
  for (const { id, key } of versions.flatMap((cluster) => cluster?.objects.ofKind(HELM_RELEASE) ?? [])) {
    const differs = (read: typeof inputsOf): boolean => {
      const [before, after] = versions.map(
        (cluster) => cluster?.objects.get(id) && read(cluster.objects.get(id)!, cluster),
      );
      return !jsonEquals(before, after);
    };
    if (differs(inputsOf)) changed.add(key);
    if (versions.every((cluster) => cluster?.objects.get(id)) && differs(hiddenInputsOf)) hidden.add(key);
  }
  return { changed, hidden };
}

/** The files of a release's chart, and its values, if they name one of these kinds as a template would take it. */
function textsOfKinds({ chart, values }: PreparedChart, kinds: readonly string[]): string[] {
  const named = new RegExp(`(?:kind["']?:\\s*["']?|")(?:${kinds.join('|')})\\b(?!"?:)`, 'i');
  const texts = [...kinds.flatMap((kind) => textsWith(chart, kind)), emitDocument(values)];
  return texts.filter((text) => named.test(text));
}

/** The API groups that a release may define, as far as its text shows. `''` stands for one that it computes. */
function groupsOf(prepared: PreparedChart): string[] {
  return textsOfKinds(prepared, [CRD.kind, API_SERVICE.kind]).flatMap((text) => {
    const named = [...text.matchAll(/\bgroup"?: *["']?([a-z0-9-]+\.[a-z0-9.-]+)["',\s]/g)].map(([, group]) => group!);
    return named.length === 0 || /\bgroup"?:[^\n,]*\{\{/.test(text) ? [''] : [...new Set(named)];
  });
}

/** The releases that may bring a namespace, or limits for the Pods in one. */
export function limitersOfPods([, after]: Versions): string[] {
  return [...(after?.charts ?? [])].flatMap(([key, prepared]) =>
    textsOfKinds(prepared, ['Namespace', 'ResourceQuota', 'LimitRange']).length > 0 ? key : [],
  );
}

/** These releases, and those whose CRDs they may ask for or that may define one of the `groups`. */
export function withProviders(keys: ReadonlySet<string>, groups: ReadonlySet<string>, versions: Versions): Set<string> {
  const all = new Set(keys);
  const charts = versions.flatMap((cluster) => [...((cluster?.charts as ReadonlyMap<string, Prepared>) ?? [])]);
  const groupsOnce = memoize(groupsOf);
  const add = (isWanted: (group: string) => boolean): void => {
    for (const [key, prepared] of charts) if (groupsOnce(prepared).some(isWanted)) all.add(key);
  };
  if (groups.size > 0) add((group) => group === '' || groups.has(group));
  // A set's iterator also visits what is added on the way.
  for (const asker of all) {
    for (const [key, prepared] of charts)
      if (key === asker && prepared.asksFor('')) add((group) => prepared.asksFor(group));
  }
  return all;
}
