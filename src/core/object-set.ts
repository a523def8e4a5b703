import { formatId, formatKind, type GroupKind, type ObjectId } from './identity';
import type { Manifest } from './manifest';

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The first item of each key. */
export function uniqueBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item[] {
  return [...groupBy(items, keyOf).values()].map(([first]) => first);
}

/** Objects with look-up by identity and by kind. An identity may occur twice: that is for rules to find. */
export class ObjectSet implements Iterable<Manifest> {
  private identities?: Map<string, [Manifest, ...Manifest[]]>;
  private kinds?: Map<string, Manifest[]>;

  constructor(readonly all: readonly Manifest[]) {}

  [Symbol.iterator](): Iterator<Manifest> {
    return this.all[Symbol.iterator]();
  }

  get(id: ObjectId): Manifest | undefined {
    return this.indexed().get(formatId(id))?.[0];
  }

  ofKind(kind: GroupKind): readonly Manifest[] {
    this.kinds ??= groupBy(this.all, (object) => formatKind(object.id));
    return this.kinds.get(formatKind(kind)) ?? [];
  }

  /** @internal For each identity, all the objects that have it. */
  byIdentity(): Iterable<readonly [Manifest, ...Manifest[]]> {
    return this.indexed().values();
  }

  private indexed(): Map<string, [Manifest, ...Manifest[]]> {
    return (this.identities ??= groupBy(this.all, (object) => object.key));
  }
}
