import { GIT_REPOSITORY, OCI_REPOSITORY } from '../../../flux/kinds';
import { isKind } from '../../../core/identity';
import type { Manifest } from '../../../core/manifest';
import { has } from './values';

/** The kinds that pick a revision with `spec.ref`. */
export const REF_KINDS = [GIT_REPOSITORY, OCI_REPOSITORY];

// The fields of `spec.ref` that are set, in Flux's order: it follows the first and ignores the others.
// clone in https://github.com/fluxcd/pkg/blob/git/v0.43.4/git/gogit/client.go
// getArtifactRef in https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/controller/ocirepository_controller.go
export function refsOf(source: Manifest): string[] {
  const order = isKind(source.id, GIT_REPOSITORY)
    ? ['commit', 'name', 'tag', 'semver', 'branch']
    : ['digest', 'semver', 'tag'];
  return order.filter((name) => has(source, 'spec', 'ref', name));
}
