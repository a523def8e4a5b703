/** A binary heap of indexes, smallest first. */
class Heap {
  private readonly items: number[] = [];

  push(item: number): void {
    const { items } = this;
    let index = items.length;
    for (let parent = (index - 1) >> 1; index > 0 && items[parent]! > item; parent = (index - 1) >> 1) {
      items[index] = items[parent]!;
      index = parent;
    }
    items[index] = item;
  }

  pop(): number | undefined {
    const { items } = this;
    const [top, last] = [items[0], items.pop()];
    if (last === undefined || items.length === 0) return top;
    let index = 0;
    for (let child = 1; child < items.length; child = 2 * index + 1) {
      if (child + 1 < items.length && items[child + 1]! < items[child]!) child++;
      if (items[child]! >= last) break;
      items[index] = items[child]!;
      index = child;
    }
    items[index] = last;
    return top;
  }
}

/**
 * Puts each node after all that it needs, and otherwise keeps the given order as far as it can. Needs that are not
 * among the nodes are ignored. Nodes on or behind a cycle are left over in `stuck`.
 */
export function topologicalSort<Node>(
  nodes: readonly Node[],
  needs: (node: Node) => Iterable<Node>,
): { sorted: Node[]; stuck: Node[] } {
  const indexes = new Map(nodes.map((node, index) => [node, index]));
  const waiting = new Uint32Array(nodes.length);
  const users: (number[] | undefined)[] = Array.from({ length: nodes.length });
  const ready = new Heap();
  nodes.forEach((node, index) => {
    for (const need of needs(node)) {
      const needed = indexes.get(need);
      if (needed === undefined) continue;
      (users[needed] ??= []).push(index);
      waiting[index]!++;
    }
    if (waiting[index] === 0) ready.push(index);
  });

  const sorted: Node[] = [];
  for (let index = ready.pop(); index !== undefined; index = ready.pop()) {
    sorted.push(nodes[index]!);
    for (const user of users[index] ?? []) if (--waiting[user]! === 0) ready.push(user);
  }
  return { sorted, stuck: sorted.length === nodes.length ? [] : nodes.filter((_, index) => waiting[index]! > 0) };
}

/** Some cycle among the nodes, in which each needs the next and the last needs the first. */
export function findCycle<Node>(nodes: readonly Node[], needs: (node: Node) => Iterable<Node>): Node[] | undefined {
  const stuck = new Set(topologicalSort(nodes, needs).stuck);
  // Every stuck node needs another stuck one, so following those has to come round.
  const positions = new Map<Node, number>();
  let [node] = stuck;
  while (node !== undefined && !positions.has(node)) {
    positions.set(node, positions.size);
    node = [...needs(node)].find((need) => stuck.has(need));
  }
  return node === undefined ? undefined : [...positions.keys()].slice(positions.get(node));
}
