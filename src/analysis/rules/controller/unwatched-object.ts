import { controllerOf, localObjects } from '../../../flux/installation';
import { EXTERNAL_ARTIFACT } from '../../../flux/kinds';
import type { Watch } from '../../../core/controller-flags';
import { isKind } from '../../../core/identity';
import { objectAt } from '../../../core/json';
import { isUnknown, type Manifest } from '../../../core/manifest';
import { matchesSelector, parseSelector } from '../../../kubernetes/label-selector';
import { isStatic } from '../../facts/kinds';
import { error, warning, type Rule } from '../rule';
import { hiddenInstaller } from './missing-controller';

function mayWatch({ selector = '', namespace }: Watch, object: Manifest): boolean {
  if (namespace !== undefined && namespace !== object.id.namespace && !isUnknown(object, ['metadata', 'namespace']))
    return false;
  const parsed = parseSelector(selector);
  // kustomize-controller adds labels of its own to what it applies.
  if (!parsed || selector.includes('.toolkit.fluxcd.io/') || isUnknown(object, ['metadata', 'labels'])) return true;
  return matchesSelector(parsed, objectAt(object.body, 'metadata', 'labels') ?? {});
}

const describe = ({ selector, namespace }: Watch): string =>
  [selector && `labels ${selector}`, namespace && `the namespace ${namespace}`].filter(Boolean).join(' in ');

// https://fluxcd.io/flux/installation/configuration/sharding/
export const unwatchedObject: Rule = {
  id: 'unwatched-object',
  summary: 'No controller and no shard watches the namespace or the labels of an object, so it is never reconciled.',
  *check(cluster) {
    const { flags = {} } = cluster;
    if (Object.values(flags).every(({ watches }) => !watches)) return;
    // A shard is one more Deployment, which anything that was not read may hold.
    const isSure = !hiddenInstaller(cluster) && cluster.unseen.every(({ cause }) => cause === 'ciphertext');
    for (const object of localObjects(cluster.layers)) {
      const controller = controllerOf(object.id) ?? '';
      const watches = flags[controller]?.watches;
      if (!watches || isStatic(object) || isKind(object.id, EXTERNAL_ARTIFACT)) continue;
      if (watches.some((watch) => mayWatch(watch, object))) continue;
      const message = `No ${controller} watches it, so it never becomes ready. It is run for ${watches.map(describe).join(', and for ')}.`;
      yield (isSure ? error : warning)(object, message, {
        hint: 'Give it the label of a shard or a namespace that is watched, or add a shard for it.',
      });
    }
  },
};
