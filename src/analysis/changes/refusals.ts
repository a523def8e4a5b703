import { SECRET, isKind } from '../../core/identity';
import { jsonEquals, valueAt } from '../../core/json';
import { isEncrypted } from '../../core/manifest';
import { refusedChanges } from './immutable';
import { ignoredBy, isCreatedOnce, isForced } from './policy';
import type { Judge } from './replacements';
import type { Placed, Side } from './side';

/** Whether an object of a mixed state is sure to fail its layer. One that either side has as it is counts as sound. */
export function isRefused(object: Placed, before: Side, after: Side, judge?: Judge): boolean {
  const { key, id, manifest, layer } = object;
  const [live, next] = [before.find(key)[0], after.find(key)[0]];
  const decrypts = (placed?: Placed) => valueAt(placed?.layer.kustomization.body, 'spec', 'decryption') !== undefined;
  if (isKind(id, SECRET) && isEncrypted(manifest.body) && decrypts(next) && !decrypts(object)) return true;
  if ([live, next].some((other) => jsonEquals(other?.manifest.body, manifest.body))) return false;
  if (ignoredBy(manifest) || (live && isCreatedOnce(manifest))) return false;
  if ((!id.namespace && after.isNamespaced(id)) || judge?.(manifest) !== undefined) return true;
  if (!live || isForced(live.manifest, manifest, layer.kustomization)) return false;
  return refusedChanges(live.manifest, manifest, after.crdOf(id)).some(({ certain }) => certain);
}
