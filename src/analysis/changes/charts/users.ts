import { formatId, type ObjectId } from '../../../core/identity';
import type { Manifest } from '../../../core/manifest';
import { mayCreate } from '../../facts/chart-contents';
import { needsOf } from '../../facts/needs';
import { objectsMadeBy } from '../../facts/provisions';
import type { Placed, Side } from '../side';

const indexes = new WeakMap<Side, Map<string, Manifest>>();

/** For each object that a workload, a route or the like names and no controller makes, one of those that name it. */
function usersIn(side: Side): Map<string, Manifest> {
  const users = new Map<string, Manifest>();
  const objects = [...side.all, ...side.installed];
  const keyOf = ({ target }: Placed, id: ObjectId): string => target + formatId(id);
  for (const user of objects) {
    for (const { purpose, target } of needsOf(user.manifest, side.cluster!, side.catalog))
      if (purpose === 'workload' || purpose === 'platform') users.set(keyOf(user, target), user.manifest);
  }
  for (const maker of objects) for (const id of objectsMadeBy(maker.manifest)) users.delete(keyOf(maker, id));
  return users;
}

/** What still names an object that a release drops, when nothing on that side brings it back. */
export function userOf(dropped: Placed, release: Placed, side: Side): Manifest | undefined {
  const model = side.modelOf(release);
  if (!model || side.has(dropped.key)) return undefined;
  if (!indexes.has(side)) indexes.set(side, usersIn(side));
  const user = indexes.get(side)!.get(dropped.key);
  return user && !mayCreate(model, dropped.id, side.catalog) ? user : undefined;
}
