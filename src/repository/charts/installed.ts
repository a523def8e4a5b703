import { CRD, formatKind, isKind, type GroupKind } from '../../core/identity';
import { stringAt, withValue, withoutValue } from '../../core/json';
import { amended, definedKind, manifestOf, withBody, type Manifest } from '../../core/manifest';
import { bundledKinds } from '../../kubernetes/bundled';
import type { ChartObject } from './output';

/** The objects as the API server gets them: each in the release's namespace, unless it names one or can have none. */
export function installed(
  objects: readonly ChartObject[],
  release: Manifest,
  namespace: string,
  crds: readonly Manifest[],
): Manifest[] {
  const origin = { construct: release.origin.construct, locate: () => release.origin.locate() };
  const manifests = objects.map(({ body, unknown, from, file }) =>
    amended(manifestOf(body, origin), { layer: release.layer, helm: { release: release.id, from, file }, unknown }),
  );
  const scopes = new Map<string, string | undefined>([
    ...bundledKinds().map((kind) => [formatKind(kind), kind.scope] as const),
    ...[...crds, ...manifests.filter(({ id }) => isKind(id, CRD))].map(
      (crd) => [formatKind(definedKind(crd)), stringAt(crd.body, 'spec', 'scope')] as const,
    ),
  ]);
  // Without its CRD, only a kind's name tells.
  const isClusterScoped = (kind: GroupKind): boolean =>
    (scopes.get(formatKind(kind)) ?? (kind.kind.startsWith('Cluster') && kind.kind !== 'Cluster' ? 'Cluster' : '')) ===
    'Cluster';
  const field = ['metadata', 'namespace'];
  return manifests.map((object) => {
    if (isClusterScoped(object.id)) return withBody(object, withoutValue(object.body, field));
    return object.id.namespace === undefined ? withBody(object, withValue(object.body, field, namespace)) : object;
  });
}
