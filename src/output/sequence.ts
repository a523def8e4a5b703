import type { Finding } from '../core/finding';
import { error, findingsOf } from '../core/rule';
import { orderCycle } from '../analysis/rules/synth';
import { CRD, NAMESPACE, formatId, formatKind, isKind, type ObjectId } from '../core/identity';
import { definedKind, type Manifest } from '../core/manifest';
import { findCycle, topologicalSort } from '../core/graph';
import { orderObjects } from './order';

/** Finds the Namespace and the CRD without which an object cannot be applied. */
export function prerequisitesAmong(objects: Iterable<Manifest>): (object: Manifest) => Manifest[] {
  const namespaces = new Map<string | undefined, Manifest>();
  const definitions = new Map<string, Manifest>();
  for (const object of objects) {
    if (isKind(object.id, NAMESPACE)) namespaces.set(object.id.name, object);
    if (isKind(object.id, CRD)) definitions.set(formatKind(definedKind(object)), object);
  }
  return ({ id }) => {
    const found = [namespaces.get(id.namespace), definitions.size > 0 ? definitions.get(formatKind(id)) : undefined];
    return found.filter((object) => object !== undefined);
  };
}

/** A list of declared dependencies, which many objects may share. As a node of its own it keeps the graph small. */
type Hub = readonly ObjectId[];
type Node = Manifest | Hub;
const isHub = (node: Node): node is Hub => Array.isArray(node);

export interface Sequence {
  readonly objects: Manifest[];
  /** A cycle, if there is one. */
  readonly findings: Finding[];
}

/** The order of a file: by kind and identity, but with each object after those that it is declared to depend on. */
export function sequence(
  objects: readonly Manifest[],
  afterOf: (object: Manifest) => Hub | undefined = (object) => object.after,
): Sequence {
  const ordered = orderObjects(objects);
  const hubOf = new Map<Manifest, Hub>();
  for (const object of ordered) {
    const hub = afterOf(object);
    if (hub?.length) hubOf.set(object, hub);
  }
  if (hubOf.size === 0) return { objects: ordered, findings: [] };

  const byKey = new Map(ordered.map((object) => [object.key, object]));
  const prerequisitesOf = prerequisitesAmong(ordered);
  const needs = (node: Node): Node[] => {
    if (isHub(node)) return keysOf(node, byKey);
    const hub = hubOf.get(node);
    return hub ? [...prerequisitesOf(node), hub] : prerequisitesOf(node);
  };
  const { sorted, stuck } = topologicalSort<Node>([...new Set(hubOf.values()), ...ordered], needs);
  const onlyObjects = (nodes: readonly Node[]): Manifest[] => nodes.filter((node): node is Manifest => !isHub(node));

  const result = onlyObjects([...sorted, ...stuck]);
  const cycle = findCycle(stuck, needs) ?? [];
  const [first] = onlyObjects(cycle);
  if (!first) return { objects: result, findings: [] };
  const steps = cycle.flatMap((node, index) => {
    if (isHub(node)) return [];
    const next = cycle[(index + 1) % cycle.length]!;
    const why = isHub(next) ? 'is declared to depend on' : `needs its ${isKind(next.id, CRD) ? 'CRD' : 'Namespace'}`;
    return [`  ${node.key} ${why}`];
  });
  const message = ['No order satisfies this cycle:', ...steps, `  ${first.key}`].join('\n');
  const problem = error(first, message, { hint: 'Remove one of the declared dependencies.' });
  return { objects: result, findings: findingsOf([problem], orderCycle) };
}

const keySets = new WeakMap<Hub, ReadonlySet<string>>();

/** The members of a hub that are in this file. A large hub meets many small files, so go through the smaller. */
function keysOf(hub: Hub, byKey: ReadonlyMap<string, Manifest>): Manifest[] {
  const keys = keySets.get(hub) ?? new Set(hub.map(formatId));
  keySets.set(hub, keys);
  if (keys.size <= byKey.size) return [...keys].flatMap((key) => byKey.get(key) ?? []);
  return [...byKey.values()].filter(({ key }) => keys.has(key));
}
