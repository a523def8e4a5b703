// https://fluxoperator.dev/docs/crd/resourceset/#dependency-management
import { parseApiVersion } from '../../core/identity';
import { listAt, stringAt, valueAt } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { INPUT_PROVIDER, OPERATOR_GROUP, isResourceSet } from '../../flux/kinds';
import { copySourceOf } from '../../flux/operator/switches';
import type { Need } from './needs';
import type { Layer, Placed } from './provider-index';
import { serviceAccountOf } from './service-accounts';

/** What Flux Operator needs for a ResourceSet, or for an object that one makes. */
export function* operatorNeeds(object: Manifest): Iterable<Need> {
  const copied = object.operator && copySourceOf(object);
  const annotation = ['metadata', 'annotations', `${OPERATOR_GROUP}/copyFrom`];
  if (copied) yield { object, purpose: 'reference', target: copied, field: annotation, blocksApply: true };
  if (!isResourceSet(object)) return;

  for (const [index, entry] of listAt(object.body, 'spec', 'dependsOn').entries()) {
    const [apiVersion, kind, name, namespace, readyExpr] = ['apiVersion', 'kind', 'name', 'namespace', 'readyExpr'].map(
      (key) => stringAt(entry, key),
    );
    if (apiVersion === undefined || kind === undefined || name === undefined) continue;
    const isReady = valueAt(entry, 'ready') === true;
    yield {
      object,
      purpose: 'dependsOn',
      target: { group: parseApiVersion(apiVersion).group, kind, ...(namespace && { namespace }), name },
      field: ['spec', 'dependsOn', index],
      existenceOnly: !isReady || readyExpr?.includes('Ready') === false,
      uncertain: isReady && readyExpr !== undefined,
    };
  }
  for (const [index, entry] of listAt(object.body, 'spec', 'inputsFrom').entries()) {
    const name = stringAt(entry, 'name');
    if (name === undefined) continue;
    const target = { ...INPUT_PROVIDER, namespace: object.id.namespace, name };
    yield { object, purpose: 'source', target, field: ['spec', 'inputsFrom', index], existenceOnly: true };
  }
  const target = serviceAccountOf(object);
  for (const purpose of ['serviceAccount', 'roleBinding'] as const)
    if (target) yield { object, purpose, target, field: ['spec', 'serviceAccountName'] };
}

/** Whether an earlier step of the same ResourceSet brings the provider. The set goes on only once that is healthy. */
export function isFromEarlierStep({ object: { operator } }: Need, set: Layer, provider: Placed): boolean {
  if (!operator?.step) return false;
  let { object, layer }: { object: Manifest; layer?: Layer } = provider;
  while (layer && layer !== set) [object, layer] = [layer.kustomization, layer.parent];
  return (layer && object.operator ? object.operator.step : Infinity) < operator.step;
}
