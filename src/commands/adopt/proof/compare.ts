import { ARTIFACT_GENERATOR } from '../../../flux/kinds';
import { afterBuild } from '../../../flux/transform';
import { upgradeObject } from '../../../flux/upgrade';
import type { ClusterModel, LayerModel } from '../../../core/fleet';
import { SECRET, isKind } from '../../../core/identity';
import { formatField, isObject, jsonEquals, listAt, valueAt, withoutValue } from '../../../core/json';
import type { FieldPath, JsonValue } from '../../../core/json';
import { isEncrypted, markerKeysOf, withBody, type Manifest } from '../../../core/manifest';
import { groupBy } from '../../../core/object-set';
import { sourceOf } from '../../../repository/origin';
import { provenanceOf } from '../../../repository/provenance';
import type { ClusterPlan } from '../plan/model';
import type { AdoptNote } from '../types';

export interface Comparison {
  readonly differences: AdoptNote[];
  readonly allowed: AdoptNote[];
}

/** Compares what each layer of a cluster applies before and after the switch, object by object. */
export function compareCluster(plan: ClusterPlan, after: ClusterModel, upgrade: boolean): Comparison {
  const before = plan.model;
  const result: Comparison = { differences: [], allowed: [] };
  const [earlier, later] = [byName(before), byName(after)];
  const plans = new Map(plan.layers.map((layer) => [layer.model.name, layer]));
  const moved = new Map(plan.layers.slice(1).map((layer) => [layer.model.kustomization.key, layer]));

  const mayDiffer = ({ key, id, body }: Manifest): FieldPath[] => {
    if (isKind(id, ARTIFACT_GENERATOR) && plan.generators.has(key))
      return listAt(body, 'spec', 'artifacts').map((_, index) => ['spec', 'artifacts', index, 'copy']);
    return moved.get(key)?.folded.map((field) => ['spec', field]) ?? [];
  };

  for (const name of new Set([...earlier.keys(), ...later.keys()])) {
    const [old, now] = [earlier.get(name), later.get(name)];
    const differ = (message: string, more: Partial<AdoptNote> = {}): number =>
      result.differences.push({ cluster: before.name, layer: name, ...more, message });
    if (!old || !now) {
      differ(old ? 'The layer is gone.' : 'The layer is new.');
      continue;
    }
    if (old.layer.parent !== now.layer.parent) differ(`It is now applied by ${now.layer.parent}.`);
    if (!jsonEquals(old.gaps, now.gaps))
      differ(
        `What cannot be read offline was ${old.gaps.join(', ') || 'nothing'}, and is ${now.gaps.join(', ') || 'nothing'}.`,
      );

    const adopted = new Set(plans.get(name)?.objects.map(({ written }) => written.origin.locate()?.file));
    const isUpgraded = (object: Manifest): boolean =>
      upgrade && !isEncrypted(object.body) && adopted.has(object.origin.locate()?.file);
    const expected = old.layer.objects.flatMap((object) =>
      isUpgraded(object) ? upgraded(object, old.layer, before) : object,
    );
    const actual = groupBy(now.layer.objects, ({ key }) => key);
    for (const object of expected) {
      const other = actual.get(object.key)?.shift();
      const about = { object: object.id };
      if (!other) {
        differ('It is gone, so Flux would delete it.', about);
        continue;
      }
      const free = mayDiffer(object);
      for (const field of free) {
        const [a, b] = [valueAt(object.body, ...field), valueAt(other.body, ...field)];
        const message =
          b === undefined
            ? 'It is folded into the objects.'
            : field.at(-1) === 'path'
              ? `${show(a)} becomes ${show(b)}.`
              : 'It copies the new folders.';
        if (!jsonEquals(a, b))
          result.allowed.push({ cluster: before.name, layer: name, ...about, field: formatField(field), message });
      }
      const isSecret = isKind(object.id, SECRET) || isEncrypted(object.body);
      const rest = ({ body }: Manifest) => free.reduce(withoutValue, body);
      for (const [field, a, b] of changesIn(rest(object), rest(other))) {
        const message = isSecret ? 'Its value differs.' : `${show(a)} becomes ${show(b)}.`;
        differ(message, { ...about, field: formatField(field) });
      }
      const markers = new Set(markerKeysOf(other));
      if (!markerKeysOf(object).every((marker) => markers.has(marker))) differ('It has lost an image marker.', about);
      const [was, is] = [sourceOf(object)?.content ?? [], sourceOf(other)?.content ?? []];
      if (isEncrypted(object.body) && !Buffer.from(was).equals(Buffer.from(is)))
        differ('Its encrypted file is not the same.', about);
    }
    for (const { id } of [...actual.values()].flat()) differ('It is new.', { object: id });
  }
  return result;
}

/** Each layer with what it takes from places that cannot be read, which has to stay the same too. */
function byName(cluster: ClusterModel): Map<string, { layer: LayerModel; gaps: string[] }> {
  const { builds } = provenanceOf(cluster);
  return new Map(
    cluster.layers.map((layer, index) => {
      const { inputs, blanks = [] } = builds[index] ?? {};
      const causes = blanks.map(({ cause }) => cause).filter((cause) => !cause.startsWith('remote-'));
      const remote = inputs?.remote.map(({ entry }) => entry.replace(/(?<=:\/\/)[^/]*@/, '')) ?? [];
      const patched = inputs?.standIns.map(({ id }) => `a patch for ${id.kind} ${id.name}`) ?? [];
      return [layer.name, { layer, gaps: [...new Set([...causes, ...remote, ...patched])].sort() }];
    }),
  );
}

function upgraded(object: Manifest, { kustomization }: LayerModel, cluster: ClusterModel): Manifest[] {
  const { objects } = upgradeObject(object, (id) => cluster.objects.get(id) !== undefined);
  // A source that the upgrade adds gets the layer's commonMetadata too.
  const labeller = withBody(kustomization, withoutValue(kustomization.body, ['spec', 'postBuild']));
  return objects.length > 1 ? afterBuild(objects, labeller, () => undefined) : [...objects];
}

function* changesIn(
  a: JsonValue | undefined,
  b: JsonValue | undefined,
  at: FieldPath = [],
): Iterable<[FieldPath, JsonValue | undefined, JsonValue | undefined]> {
  if (isObject(a) && isObject(b)) {
    for (const key of new Set([...Object.keys(a), ...Object.keys(b)]))
      yield* changesIn(valueAt(a, key), valueAt(b, key), [...at, key]);
  } else if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
    for (const [index, item] of a.entries()) yield* changesIn(item, b[index], [...at, index]);
  } else if (!jsonEquals(a, b)) yield [at, a, b];
}

function show(value: JsonValue | undefined): string {
  if (value === undefined) return 'nothing';
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? `a list of ${value.length}` : 'a map';
  const text = typeof value === 'string' ? JSON.stringify(value) : String(value);
  return text.length > 120 ? `${text.slice(0, 120)}…` : text;
}
