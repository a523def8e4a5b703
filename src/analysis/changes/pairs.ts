import type { LayerModel } from '../../core/fleet';
import { CONFIG_MAP, SECRET, isKind } from '../../core/identity';
import { mayHide } from './gaps';
import type { Placed, Side } from './side';

/** One object on both sides. */
export interface Pair {
  readonly before: Placed;
  readonly after: Placed;
}

/** Which objects of one side are which of the other. */
export interface Pairing {
  /** Still in their layer. */
  readonly stayed: Pair[];
  /** No longer in their layer, but in another. */
  readonly moved: Pair[];
  readonly removed: Placed[];
  readonly added: Placed[];
}

/** The same layer on the other side. The entry layer is the same whatever it is called. */
export function counterpart(layer: LayerModel, other: Side): LayerModel | undefined {
  return layer.parent === undefined ? other.entry : other.layers.get(layer.name);
}

/** The layers of one side that may hold anything on the other, since they or a parent could not be read there. */
function hiddenOn(other: Side, side: Side): Set<LayerModel> {
  const hidden = new Set<LayerModel>();
  for (const layer of side.layers.values()) {
    const twin = counterpart(layer, other);
    const gap = twin && other.gaps.get(twin.name);
    if (mayHide(gap, side.gaps.get(layer.name)) && gap.isTotal) hidden.add(layer);
  }
  // A set's iterator also visits what is added on the way.
  for (const layer of hidden) {
    for (const object of side.objectsOf(layer)) {
      const child = side.layerOf(object);
      if (child && !counterpart(child, other)) hidden.add(child);
    }
  }
  return hidden;
}

/** kustomize's generators end a name in a hash of the content, so that each edit makes a new object. */
export function generatedStem({ id, key }: Placed): string | undefined {
  if (!isKind(id, CONFIG_MAP) && !isKind(id, SECRET)) return undefined;
  return /^(.+)-[bcdfghkmt24-9]{10}$/.exec(key)?.[1];
}

export function pairObjects(before: Side, after: Side): Pairing {
  const pairing: Pairing = { stayed: [], moved: [], removed: [], added: [] };
  const [hiddenAfter, hiddenBefore] = [hiddenOn(after, before), hiddenOn(before, after)];
  const unpaired = new Set(after.all);
  const pair = (list: Pair[], old: Placed, next: Placed) => {
    list.push({ before: old, after: next });
    unpaired.delete(next);
  };

  const turnsUpElsewhere = ({ key }: Placed): boolean =>
    after.find(key).some(({ layer }) => !before.find(key).some((old) => counterpart(old.layer, after) === layer));

  const leaving: Placed[] = [];
  for (const old of before.all) {
    const layer = counterpart(old.layer, after);
    const next = after.find(old.key).find((candidate) => candidate.layer === layer);
    if (next) pair(pairing.stayed, old, next);
    else if (!hiddenAfter.has(old.layer) || turnsUpElsewhere(old)) leaving.push(old);
  }

  const generated = new Map<string, Placed>();
  for (const next of unpaired) {
    const stem = before.find(next.key).length === 0 ? generatedStem(next) : undefined;
    if (stem) generated.set(`${next.layer.name} ${stem}`, next);
  }
  for (const old of leaving) {
    const copies = after.find(old.key);
    const next = copies.find((copy) => unpaired.has(copy)) ?? copies[0];
    const successor = generated.get(`${old.layer.name} ${generatedStem(old) ?? ''}`);
    if (next) pair(pairing.moved, old, next);
    else if (successor && unpaired.has(successor)) pair(pairing.stayed, old, successor);
    else pairing.removed.push(old);
  }

  for (const next of unpaired) if (!hiddenBefore.has(next.layer)) pairing.added.push(next);
  return pairing;
}
