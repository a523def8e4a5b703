// https://fluxoperator.dev/docs/crd/fluxinstance/
import { isKind } from '../../core/identity';
import { objectAt, stringAt, valueAt, type FieldPath, type JsonObject } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import type { Origin } from '../../core/origin';
import { BUCKET, GIT_REPOSITORY, HELM_RELEASE, KUSTOMIZATION, OCI_REPOSITORY } from '../kinds';

export interface Instance {
  /** The FluxInstance, or the HelmRelease of the chart that makes it. */
  readonly holder: Manifest;
  /** Where the holder has the spec. */
  readonly field: FieldPath;
  readonly spec: JsonObject;
  /** The chart gets further values, which cannot be read. */
  readonly isOpen: boolean;
  readonly origin: Origin;
  readonly namespace: string;
}

/** The Kustomization that syncs a cluster's entry, as `flux bootstrap` and the operator make it. */
export function syncKustomization(
  id: { namespace: string; name: string },
  path: string,
  sourceRef: JsonObject,
  more?: JsonObject,
): JsonObject {
  return {
    apiVersion: `${KUSTOMIZATION.group}/v1`,
    kind: KUSTOMIZATION.kind,
    metadata: { name: id.name, namespace: id.namespace },
    spec: { interval: '10m0s', path, prune: true, sourceRef, ...more },
  };
}

/** The pair that the operator makes from an instance's `sync`, before the instance's patches. */
export function syncOf({
  holder,
  spec,
  namespace,
}: Instance): { source: JsonObject; kustomization: JsonObject } | undefined {
  const text = (key: string): string | undefined => stringAt(spec, 'sync', key);
  const url = text('url') ?? '';
  // The chart leaves out a sync that has no address.
  if (!objectAt(spec, 'sync') || (url === '' && isKind(holder.id, HELM_RELEASE))) return undefined;
  const [name, kind] = [text('name') ?? namespace, text('kind') ?? GIT_REPOSITORY.kind];
  const [secret, provider] = [text('pullSecret'), text('provider')];
  // Only the chart has defaults.
  const ref = text('ref') ?? 'refs/heads/main';
  const address: JsonObject =
    kind === BUCKET.kind
      ? { endpoint: url, bucketName: ref }
      : { url, ref: kind === OCI_REPOSITORY.kind ? { tag: ref } : { name: ref } };
  const source = {
    apiVersion: `${GIT_REPOSITORY.group}/v1`,
    kind,
    metadata: { name, namespace },
    spec: {
      interval: text('interval') ?? '1m0s',
      ...address,
      ...(secret && { secretRef: { name: secret } }),
      ...(provider && { provider }),
    },
  };
  const isLocked = valueAt(spec, 'cluster', 'multitenant') === true;
  const account = isLocked ? { serviceAccountName: 'kustomize-controller' } : undefined;
  return { source, kustomization: syncKustomization({ namespace, name }, text('path') ?? '', { kind, name }, account) };
}
