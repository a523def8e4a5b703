import { NAMESPACE, isKind } from '../../core/identity';
import { stringAt, valueAt } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { isResourceSet } from '../../flux/kinds';
import { switchOf } from '../../flux/operator/switches';
import { hasPolicy } from '../../flux/stages';
import { isSuspended } from '../facts/kinds';

const PERMANENT_NAMESPACES = new Set(['default', 'kube-public', 'kube-system']);

/** The switch, if any, that makes Flux neither apply nor prune an object. */
export function ignoredBy(object: Manifest): string | undefined {
  if (hasPolicy(object, 'reconcile', 'disabled')) return 'reconcile: disabled';
  return hasPolicy(object, 'ssa', 'ignore') ? 'ssa: Ignore' : undefined;
}

export function isCreatedOnce(object: Manifest): boolean {
  return hasPolicy(object, 'ssa', 'ifnotpresent');
}

/** Why Flux does not write the new version of an object over the live one. */
export function whyNotUpdated(next: Manifest): string | undefined {
  return ignoredBy(next) ?? (isCreatedOnce(next) ? 'ssa: IfNotPresent' : undefined);
}

export function isPermanent({ id }: Manifest): boolean {
  return isKind(id, NAMESPACE) && PERMANENT_NAMESPACES.has(id.name);
}

/** Why no layer can delete an object, once the cluster has it in this form. */
export function whyProtected(live: Manifest): string | undefined {
  const reason = hasPolicy(live, 'prune', 'disabled') ? 'prune: disabled' : ignoredBy(live);
  if (reason) return `it has ${reason}`;
  return isPermanent(live) ? 'the API server refuses to delete this Namespace' : undefined;
}

/** Whether protection in git may be missing from the live object, because Flux skips that one when it applies. */
export function mayLackProtection(live: Manifest): boolean {
  return whyNotUpdated(live) !== undefined && !isPermanent(live);
}

export function prunes(kustomization: Manifest): boolean {
  if (isResourceSet(kustomization)) return true;
  // A variable that only the cluster knows may well be true.
  return (valueAt(kustomization.body, 'spec', 'prune') ?? false) !== false;
}

/** The setting, if any, by which a deleted Kustomization leaves its objects behind. */
export function orphanedBy(kustomization: Manifest): string | undefined {
  if (isSuspended(kustomization)) return isResourceSet(kustomization) ? 'reconcile: disabled' : 'suspend: true';
  const policy = stringAt(kustomization.body, 'spec', 'deletionPolicy') ?? 'MirrorPrune';
  if (policy === 'Orphan') return 'deletionPolicy: Orphan';
  return policy === 'MirrorPrune' && !prunes(kustomization) ? 'prune: false' : undefined;
}

/** Whether Flux deletes and recreates an object that the API server refuses to update. */
export function isForced(live: Manifest, next: Manifest, kustomization: Manifest): boolean {
  if (valueAt(kustomization.body, 'spec', 'force') === true) return true;
  if (isResourceSet(kustomization) && switchOf(kustomization, 'force')?.toLowerCase() === 'enabled') return true;
  return hasPolicy(next, 'force', 'enabled') || hasPolicy(live, 'force', 'enabled');
}

/**
 * Why Helm does not delete an object of a chart, when it leaves the chart or the release is uninstalled.
 * https://github.com/helm/helm/blob/v4.2.0/pkg/action/resource_policy.go
 */
export function whyHelmLeaves(live: Manifest, action: 'upgrade' | 'uninstall'): string | undefined {
  if (live.helm?.from === 'crds') return 'Helm never deletes what comes from crds/';
  if (live.helm?.from === 'hook') return 'Helm does not track a hook';
  if (isPermanent(live)) return whyProtected(live);
  const policy = stringAt(live.body, 'metadata', 'annotations', 'helm.sh/resource-policy');
  // An uninstall passes over an object with any policy, but an upgrade wants just this word.
  const isKept = action === 'upgrade' ? policy === 'keep' : policy !== undefined;
  return isKept ? 'it has helm.sh/resource-policy: keep' : undefined;
}
