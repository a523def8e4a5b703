import { compareIds, formatId, type ObjectId } from '../../core/identity';
import { groupBy } from '../../core/object-set';
import { findCycle } from '../../core/graph';
import type { ObjectStatus, RootCause } from './status-result';

function describe({ suspended, reason, message = 'It is not ready' }: ObjectStatus): string {
  return `${suspended ? 'It is suspended. ' : ''}${reason ? `${reason}: ` : ''}${message}`;
}

/** Follows `blockedBy` to where each chain starts. The cause that blocks most comes first. */
export function findRootCauses(objects: readonly ObjectStatus[]): RootCause[] {
  const unready = new Map(objects.filter(({ state }) => state !== 'ready').map((one) => [formatId(one.object), one]));
  const edges = [...unready.values()].flatMap(({ object, blockedBy }) => blockedBy.map((on) => ({ object, on })));
  const waiting = groupBy(edges, ({ on }) => formatId(on));
  const unexplained = new Set(unready.keys());
  const causes: RootCause[] = [];

  const add = (object: ObjectId, type: RootCause['type'], message: string): void => {
    const reached = new Map([[formatId(object), object]]);
    // A Map's iterator visits what is added on the way, which makes this a breadth-first search.
    for (const key of reached.keys()) {
      unexplained.delete(key);
      for (const edge of waiting.get(key) ?? []) reached.set(formatId(edge.object), edge.object);
    }
    causes.push({ object, type, message, blocks: [...reached.values()].slice(1) });
  };

  for (const entry of unready.values())
    if (entry.blockedBy.length === 0) add(entry.object, 'not-ready', describe(entry));
  for (const [key, [{ on }]] of waiting) if (!unready.has(key)) add(on, 'missing', 'It does not exist.');

  const blockersOf = (key: string): string[] => unready.get(key)?.blockedBy.map(formatId) ?? [];
  for (let cycle; (cycle = findCycle([...unexplained], blockersOf));) {
    const first = cycle[0]!;
    add(unready.get(first)!.object, 'cycle', `It waits for itself: ${[...cycle, first].join(' -> ')}`);
  }

  const isBusy = ({ type, object }: RootCause): number =>
    Number(type === 'not-ready' && unready.get(formatId(object))?.state === 'progressing');
  return causes.sort(
    (a, b) => b.blocks.length - a.blocks.length || isBusy(a) - isBusy(b) || compareIds(a.object, b.object),
  );
}
