// https://fluxoperator.dev/docs/crd/fluxinstance/
import { FLUX_NAMESPACE } from '../../core/fleet';
import { isKind } from '../../core/identity';
import { objectAt, stringAt, valueAt, type FieldPath, type JsonObject } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import type { Origin } from '../../core/origin';
import { BUCKET, FLUX_INSTANCE, GIT_REPOSITORY, HELM_RELEASE, KUSTOMIZATION, OCI_REPOSITORY } from '../kinds';

export interface Instance {
  /** The FluxInstance, or the HelmRelease of the chart that makes it. */
  readonly holder: Manifest;
  /** Where the holder has the spec. */
  readonly field: FieldPath;
  readonly spec: JsonObject;
  readonly origin: Origin;
  readonly namespace: string;
}

const CHART_VALUES = ['spec', 'values', 'instance'];

/** Each Flux Operator instance, whether it is written out or comes from its chart. */
export function instancesAmong(objects: readonly Manifest[]): Instance[] {
  const mayBeOne = ({ id, body, helm }: Manifest) =>
    !helm && (id.kind === FLUX_INSTANCE.kind || (id.kind === HELM_RELEASE.kind && valueAt(body, ...CHART_VALUES)));
  return objects.filter(mayBeOne).flatMap((holder) => {
    const { id, body } = holder;
    const charts = [stringAt(body, 'spec', 'chart', 'spec', 'chart'), stringAt(body, 'spec', 'chartRef', 'name')];
    const isChart = isKind(id, HELM_RELEASE) && [...charts, id.name].some((name) => name?.endsWith('flux-instance'));
    const field = isChart ? CHART_VALUES : ['spec'];
    const spec = isChart || isKind(id, FLUX_INSTANCE) ? objectAt(body, ...field) : undefined;
    const namespace = stringAt(body, 'spec', 'targetNamespace') ?? id.namespace ?? FLUX_NAMESPACE;
    const origin: Origin = { locate: (inner = []) => holder.origin.locate([...field, ...inner]) };
    return spec ? { holder, field, spec, origin, namespace } : [];
  });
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
export function syncOf({ spec, namespace }: Instance): { source: JsonObject; kustomization: JsonObject } | undefined {
  if (!objectAt(spec, 'sync')) return undefined;
  const text = (key: string): string | undefined => stringAt(spec, 'sync', key);
  const [name, kind] = [text('name') ?? namespace, text('kind') ?? GIT_REPOSITORY.kind];
  const [url = '', secret, provider] = [text('url'), text('pullSecret'), text('provider')];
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
