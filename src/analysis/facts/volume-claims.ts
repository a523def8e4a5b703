import { formatId, isKind } from '../../core/identity';
import { stringAt, valueAt } from '../../core/json';
import { isUnknown, type Manifest } from '../../core/manifest';
import { groupBy } from '../../core/object-set';
import { STORAGE_CLASS } from './classes';
import type { Need } from './needs';
import type { Layer, Provider, ProviderIndex } from './provider-index';
import { CLAIM, mayUseClaim, workloadNeeds } from './workloads';

const DEFAULT_CLASS = ['metadata', 'annotations', 'storageclass.kubernetes.io/is-default-class'];

// A PersistentVolumeClaim is healthy once Bound, which under `WaitForFirstConsumer` takes a Pod that mounts it.
// pvcConditions in https://github.com/fluxcd/cli-utils/blob/v0.37.2-flux.1/pkg/kstatus/status/core.go
// https://kubernetes.io/docs/concepts/storage/storage-classes/
interface UnboundClaim {
  readonly need: Need;
  readonly layer: Layer;
  readonly users: readonly Provider[];
}

/** The claims that may wait for their first consumer, and are mounted in other layers only, or by nothing. */
export function unboundClaims(index: ProviderIndex): UnboundClaim[] {
  if (index.cluster.objects.ofKind(CLAIM).length === 0) return [];
  const all = index.everything().map((place) => ({ ...place, viaController: false }));
  const mounts = all.flatMap((user) =>
    workloadNeeds(user.object).flatMap(({ target }) => (isKind(target, CLAIM) ? { user, target } : [])),
  );
  const byClaim = groupBy(mounts, ({ user, target }) => user.layer.targetCluster + formatId(target));
  const byNamespace = groupBy(
    all,
    ({ object }) => object.id.namespace ?? stringAt(object.body, 'spec', 'claimRef', 'namespace'),
  );
  const mayUse = (object: Manifest, claim: string): boolean =>
    mayUseClaim(object, claim) || stringAt(object.body, 'spec', 'claimRef', 'name') === claim;
  const isUnused = ({ id }: Manifest): boolean =>
    !byNamespace.get(id.namespace)?.some(({ object }) => mayUse(object, id.name));

  return all.flatMap(({ object, layer }) => {
    if (!isKind(object.id, CLAIM) || object.helm) return [];
    const users = byClaim.get(layer.targetCluster + object.key)?.map(({ user }) => index.asProvider(user));
    const waits = waitsForFirstConsumer(object, index);
    const need: Need = { object, purpose: 'consumer', target: object.id, existenceOnly: true, uncertain: !waits };
    if (!users) return (waits ?? waitsByDefault(object, index)) && isUnused(object) ? { need, layer, users: [] } : [];
    return waits === false || users.some((user) => user.layer === layer) ? [] : { need, layer, users };
  });
}

/** `undefined` where the StorageClass comes from elsewhere. The default classes of most clouds do wait. */
function waitsForFirstConsumer(claim: Manifest, { cluster }: ProviderIndex): boolean | undefined {
  const name = valueAt(claim.body, 'spec', 'storageClassName');
  if (name === '' || stringAt(claim.body, 'spec', 'volumeName') !== undefined) return false;
  const storageClass = typeof name === 'string' ? cluster.objects.get({ ...STORAGE_CLASS, name }) : undefined;
  if (!storageClass || isUnknown(storageClass, ['volumeBindingMode'])) return undefined;
  return stringAt(storageClass.body, 'volumeBindingMode') === 'WaitForFirstConsumer';
}

/** Whether a claim names no class, and the cluster's own default class waits for a consumer. */
function waitsByDefault(claim: Manifest, { cluster }: ProviderIndex): boolean {
  const defaults = cluster.objects
    .ofKind(STORAGE_CLASS)
    .filter(({ body }) => stringAt(body, ...DEFAULT_CLASS) === 'true');
  return (
    valueAt(claim.body, 'spec', 'storageClassName') === undefined &&
    defaults.length > 0 &&
    defaults.every(({ body }) => stringAt(body, 'volumeBindingMode') === 'WaitForFirstConsumer')
  );
}
