import { jsonEquals, objectAt, type JsonObject } from '../../../core/json';
import type { Placed } from '../../facts/provider-index';

/** Without what its layer stamps on it, what SOPS adds, and the namespace, which kustomize gives to cluster-scoped kinds too. */
function contentOf({ object: { body }, layer }: Placed): JsonObject {
  const { namespace: _, ...metadata } = objectAt(body, 'metadata') ?? {};
  for (const map of ['labels', 'annotations']) {
    const common = objectAt(layer.kustomization.body, 'spec', 'commonMetadata', map) ?? {};
    const entries = Object.entries(objectAt(metadata, map) ?? {});
    metadata[map] = Object.fromEntries(entries.filter(([key]) => !Object.hasOwn(common, key)));
  }
  return { ...body, metadata, sops: null };
}

// Two layers that apply such copies of an object both become ready: only the marks of the owner change hands.
// SetOwnerLabels in https://github.com/fluxcd/pkg/blob/ssa/v0.67.5/ssa/manager.go
export function areAlike(a: Placed, b: Placed): boolean {
  return jsonEquals(contentOf(a), contentOf(b));
}
