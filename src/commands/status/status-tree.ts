import { HELM_CHART, HELM_RELEASE, KUSTOMIZATION } from '../../flux/kinds';
import { referencesOf } from '../../flux/references';
import { compareIds, formatId, formatKind, isKind, type GroupKind, type ObjectId } from '../../core/identity';
import { objectAt, stringAt, valueAt, type JsonObject } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { groupBy, uniqueBy } from '../../core/object-set';
import type { Catalog } from '../../kubernetes/catalog';
import { conditionsOf, readinessOf } from '../../flux/readiness';
import { findRootCauses } from './root-causes';
import type { ObjectStatus, RootCause } from './status-result';
import { unknownFieldsOf } from './unknown-fields';

/** What was listed, which is what tells a missing object from one that was not looked for. */
export interface Scope {
  readonly kinds: readonly GroupKind[];
  readonly namespace?: string;
}

function revisionOf(body: JsonObject): string | undefined {
  const status = objectAt(body, 'status');
  return (
    stringAt(status, 'artifact', 'revision') ??
    stringAt(status, 'lastAppliedRevision') ??
    stringAt(status, 'history', 0, 'chartVersion') ??
    stringAt(status, 'latestRef', 'tag') ??
    stringAt(status, 'latestImage') ??
    stringAt(status, 'lastPushCommit')
  );
}

/** The owners that an object's labels name. A chart's objects carry the release's labels. */
function labelledOwners({ body }: Manifest): ObjectId[] {
  return [KUSTOMIZATION, HELM_RELEASE].flatMap((kind) => {
    const [name, namespace] = ['name', 'namespace'].map((part) =>
      stringAt(body, 'metadata', 'labels', `${kind.group}/${part}`),
    );
    return name && namespace ? [{ ...kind, namespace, name }] : [];
  });
}

/** The HelmChart that helm-controller made for a release. */
function chartOf({ id, body }: Manifest): ObjectId | undefined {
  const [namespace, name] = stringAt(body, 'status', 'helmChart')?.split('/') ?? [];
  return isKind(id, HELM_RELEASE) && namespace && name ? { ...HELM_CHART, namespace, name } : undefined;
}

/** Each object's parent, by key. Flux's own Kustomization applies itself, so loops are cut. */
function parentsOf(objects: readonly Manifest[]): Map<string, ObjectId> {
  const keys = new Set(objects.map(({ key }) => key));
  const parents = new Map<string, ObjectId>();
  for (const object of objects) {
    const owner = labelledOwners(object).find((id) => keys.has(formatId(id)));
    if (owner) parents.set(object.key, owner);
  }
  for (const object of objects) {
    const chart = chartOf(object);
    if (chart) parents.set(formatId(chart), object.id);
  }
  const walks = new Map<string, number>();
  objects.forEach((object, walk) => {
    let key: string | undefined = object.key;
    while (key !== undefined && !walks.has(key)) {
      walks.set(key, walk);
      const parent = parents.get(key);
      key = parent && formatId(parent);
    }
    if (key !== undefined && walks.get(key) === walk) parents.delete(key);
  });
  return parents;
}

/** All that an object waits for before it turns ready. */
function needsOf(object: Manifest, children: readonly Manifest[]): ObjectId[] {
  const waitsForAll = isKind(object.id, KUSTOMIZATION) && valueAt(object.body, 'spec', 'wait') === true;
  const named = referencesOf(object)
    .filter(({ optional, reference }) => !optional && !reference.loose)
    .filter(({ field }) => !(waitsForAll && field[1] === 'healthChecks'))
    .map(({ target }) => target);
  const chart = chartOf(object);
  return [...named, ...(chart ? [chart] : []), ...(waitsForAll ? children.map(({ id }) => id) : [])];
}

/** Parents before their children, and among siblings the branches that hold a root cause first. */
function inTreeOrder(objects: readonly ObjectStatus[], causes: readonly RootCause[]): ObjectStatus[] {
  const byKey = new Map(objects.map((entry) => [formatId(entry.object), entry]));
  const urgent = [
    ...causes.flatMap(({ type, object, blocks }) => (type === 'missing' ? blocks.slice(0, 1) : [object])),
    ...objects.filter(({ state }) => state !== 'ready').map(({ object }) => object),
  ];
  const ranks = new Map<ObjectStatus, number>();
  urgent.forEach((id, rank) => {
    let entry = byKey.get(formatId(id));
    for (; entry && !ranks.has(entry); entry = entry.parent && byKey.get(formatId(entry.parent)))
      ranks.set(entry, rank);
  });

  const rankOf = (entry: ObjectStatus): number => ranks.get(entry) ?? urgent.length;
  const lastFirst = objects.toSorted((a, b) => rankOf(b) - rankOf(a) || compareIds(b.object, a.object));
  const children = groupBy(lastFirst, ({ parent }) => parent && formatId(parent));
  const ordered: ObjectStatus[] = [];
  const stack: ObjectStatus[] = children.get(undefined) ?? [];
  for (let entry = stack.pop(); entry; entry = stack.pop()) {
    ordered.push(entry);
    for (const child of children.get(formatId(entry.object)) ?? []) stack.push(child);
  }
  return ordered;
}

/** Flux's live objects as a tree, and the causes of what is not ready. */
export function statusTree(
  live: readonly Manifest[],
  scope: Scope,
  catalog: Catalog,
): { objects: ObjectStatus[]; rootCauses: RootCause[] } {
  const sorted = live.toSorted((a, b) => compareIds(a.id, b.id));
  const parents = parentsOf(sorted);
  const children = groupBy(sorted, ({ key }) => (parents.has(key) ? formatId(parents.get(key)!) : undefined));
  const readiness = new Map(sorted.map(({ key, body }) => [key, readinessOf(body)]));
  const listed = new Set(scope.kinds.map(formatKind));
  const isBlocker = (id: ObjectId): boolean => {
    const state = readiness.get(formatId(id))?.state;
    if (state) return state !== 'ready';
    return listed.has(formatKind(id)) && (scope.namespace === undefined || scope.namespace === id.namespace);
  };

  const objects = sorted.map((object): ObjectStatus => {
    const { id, key, version, body } = object;
    const own = readiness.get(key)!;
    const suspended = valueAt(body, 'spec', 'suspend') === true;
    // What is stalled or suspended would stay as it is even if all that it needs were ready.
    const isWaiting = own.state !== 'ready' && own.state !== 'stalled' && !suspended;
    const blockers = isWaiting ? needsOf(object, children.get(key) ?? []).filter(isBlocker) : [];
    const revision = revisionOf(body);
    const created = stringAt(body, 'metadata', 'creationTimestamp');
    const parent = parents.get(key);
    return {
      object: id,
      version,
      ...own,
      suspended,
      ...(revision && { revision }),
      ...(created && { created }),
      ...(parent && { parent }),
      blockedBy: uniqueBy(blockers, formatId),
      conditions: conditionsOf(body),
      unknownFields: unknownFieldsOf(object, catalog),
      status: objectAt(body, 'status') ?? {},
    };
  });
  const rootCauses = findRootCauses(objects);
  return { objects: inTreeOrder(objects, rootCauses), rootCauses };
}
