import { formatId, isKind } from '../../core/identity';
import { stringAt, valueAt } from '../../core/json';
import { isUnknown, type Manifest } from '../../core/manifest';
import { groupBy } from '../../core/object-set';
import type { Need } from './needs';
import type { Layer, Provider, ProviderIndex } from './provider-index';
import { CLAIM, workloadReferences } from './workloads';

const STORAGE_CLASS = { group: 'storage.k8s.io', kind: 'StorageClass' };

// A PersistentVolumeClaim is healthy once Bound, which under `WaitForFirstConsumer` takes a Pod that mounts it.
// pvcConditions in https://github.com/fluxcd/cli-utils/blob/v0.37.2-flux.1/pkg/kstatus/status/core.go
// https://kubernetes.io/docs/concepts/storage/storage-classes/
interface UnboundClaim {
  readonly need: Need;
  readonly layer: Layer;
  readonly users: readonly Provider[];
}

/** The claims that may wait for their first consumer, and are mounted in other layers only. */
export function unboundClaims(index: ProviderIndex): UnboundClaim[] {
  const placed = (keep: (object: Manifest) => boolean): Provider[] =>
    index.layers.flatMap((layer) =>
      layer.objects.filter(keep).map((object) => ({ object, layer, viaController: false })),
    );
  if (index.cluster.objects.ofKind(CLAIM).length === 0) return [];
  const mounts = placed(() => true).flatMap((user) =>
    workloadReferences(user.object).flatMap(({ target }) => (isKind(target, CLAIM) ? { user, target } : [])),
  );
  const byClaim = groupBy(mounts, ({ user, target }) => user.layer.targetCluster + formatId(target));

  return placed(({ id }) => isKind(id, CLAIM)).flatMap(({ object, layer }) => {
    const users = byClaim.get(layer.targetCluster + object.key)?.map(({ user }) => user);
    const waits = waitsForFirstConsumer(object, index);
    if (!users || waits === false || users.some((user) => user.layer === layer)) return [];
    const need: Need = { object, purpose: 'consumer', target: object.id, existenceOnly: true, uncertain: !waits };
    return { need, layer, users };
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
