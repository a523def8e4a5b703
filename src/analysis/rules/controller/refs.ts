import { GIT_REPOSITORY, OCI_REPOSITORY } from '../../../flux/kinds';
import type { ClusterModel } from '../../../core/fleet';
import { isKind, type GroupKind } from '../../../core/identity';
import type { Manifest } from '../../../core/manifest';
import type { Provenance } from '../../../repository/provenance';
import { has } from './values';

/** The kinds that pick a revision with `spec.ref`. */
export const REF_KINDS = [GIT_REPOSITORY, OCI_REPOSITORY];

/** The objects of a kind, and the source that Flux Operator makes from its instance, which no layer holds. */
export function withSyncSource(cluster: ClusterModel & { provenance?: Provenance }, kind: GroupKind): Manifest[] {
  const source = cluster.provenance?.source;
  const isApart = source && isKind(source.id, kind) && !cluster.objects.get(source.id);
  return [...cluster.objects.ofKind(kind), ...(isApart ? [source] : [])];
}

// The fields of `spec.ref` that are set, in Flux's order: it follows the first and ignores the others.
// clone in https://github.com/fluxcd/pkg/blob/git/v0.43.4/git/gogit/client.go
// getArtifactRef in https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/controller/ocirepository_controller.go
export function refsOf(source: Manifest): string[] {
  const order = isKind(source.id, GIT_REPOSITORY)
    ? ['commit', 'name', 'tag', 'semver', 'branch']
    : ['digest', 'semver', 'tag'];
  return order.filter((name) => has(source, 'spec', 'ref', name));
}
