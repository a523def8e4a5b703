import { isKind } from '../../core/identity';
import { isUnknown } from '../../core/manifest';
import { isSpecInDoubt } from '../rules/production/doubts';
import { counterpart } from './pairs';
import type { Placed, Side } from './side';

/**
 * Whether an object leaves nothing to prune because it has no namespace. Flux gives it none, so one of a namespaced kind
 * was never created. Where the scope is not known and it now gets a namespace, it may also be the same cluster-wide object.
 */
export function lacksNamespace({ id, layer, manifest }: Placed, before: Side, after: Side): boolean {
  if (id.namespace !== undefined || isUnknown(manifest, ['metadata', 'namespace'])) return false;
  if (before.gaps.has(layer.name) || !before.cluster || isSpecInDoubt(before.cluster, layer)) return false;
  if (before.isNamespaced(id)) return true;
  const owner = counterpart(layer, after);
  const isNamesake = (other: Placed) =>
    isKind(other.id, id) && other.id.name === id.name && other.id.namespace !== undefined;
  return owner !== undefined && after.objectsOf(owner).some(isNamesake);
}
