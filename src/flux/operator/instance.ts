// https://fluxoperator.dev/docs/crd/fluxinstance/
import { FLUX_NAMESPACE } from '../../core/fleet';
import { CONFIG_MAP, formatId, isKind } from '../../core/identity';
import {
  isObject,
  listAt,
  objectAt,
  stringAt,
  valueAt,
  type FieldPath,
  type JsonObject,
  type JsonValue,
} from '../../core/json';
import type { Manifest } from '../../core/manifest';
import type { Origin } from '../../core/origin';
import { parseYaml } from '../../core/yaml/read';
import { overlay } from '../chart-values';
import { BUCKET, FLUX_INSTANCE, GIT_REPOSITORY, HELM_RELEASE, KUSTOMIZATION, OCI_REPOSITORY } from '../kinds';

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

/** Each Flux Operator instance, whether it is written out or comes from its chart. */
export function instancesAmong(objects: readonly Manifest[]): Instance[] {
  return objects.filter(holdsInstance).flatMap((holder) => {
    const { id, body } = holder;
    const isChart = isKind(id, HELM_RELEASE);
    const field = isChart ? ['spec', 'values', 'instance'] : ['spec'];
    const outer = listAt(body, 'spec', 'valuesFrom').map((entry) => valuesOf(entry, holder, objects));
    const parts = [...outer.map((values) => objectAt(values, 'instance')), objectAt(body, ...field)].filter(isObject);
    if (parts.length === 0) return [];
    const namespace = stringAt(body, 'spec', 'targetNamespace') ?? id.namespace ?? FLUX_NAMESPACE;
    const origin: Origin = { locate: (inner = []) => holder.origin.locate([...field, ...inner]) };
    return { holder, field, spec: parts.reduce(overlay), isOpen: outer.includes(undefined), origin, namespace };
  });
}

function holdsInstance({ id, body, helm }: Manifest): boolean {
  if (!isKind(id, HELM_RELEASE)) return isKind(id, FLUX_INSTANCE) && !helm;
  const charts = [stringAt(body, 'spec', 'chart', 'spec', 'chart'), stringAt(body, 'spec', 'chartRef', 'name')];
  return [...charts, id.name].some((name) => name?.endsWith('flux-instance'));
}

/** What an entry of `valuesFrom` gives, if that is a whole file in a ConfigMap of the repository. */
function valuesOf(entry: JsonValue, release: Manifest, objects: readonly Manifest[]): JsonValue | undefined {
  if (stringAt(entry, 'kind') !== CONFIG_MAP.kind || stringAt(entry, 'targetPath')) return undefined;
  const key = formatId({ ...CONFIG_MAP, namespace: release.id.namespace, name: stringAt(entry, 'name') ?? '' });
  const holder = objects.find((object) => object.key === key);
  const text = stringAt(holder?.body, 'data', stringAt(entry, 'valuesKey') ?? 'values.yaml');
  return text === undefined ? undefined : parseYaml(text, '').documents[0]?.value;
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
