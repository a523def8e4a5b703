import { HELM_RELEASE, KUSTOMIZATION, SOURCE_KINDS, isResourceSet } from '../../flux/kinds';
import { hasGate } from '../../flux/flags';
import { referenceFields } from '../../flux/reference-fields';
import { referencesIn, type Reference } from '../../flux/references';
import { installRetries, namespaceCreatedBy, releaseOf } from '../../flux/release';
import type { ClusterModel } from '../../core/fleet';
import { NAMESPACE, SERVICE_ACCOUNT, formatId, isKind, type GroupKind, type ObjectId } from '../../core/identity';
import { stringAt, valueAt, type FieldPath } from '../../core/json';
import { isUnknown, type Manifest } from '../../core/manifest';
import type { Catalog } from '../../kubernetes/catalog';
import { isBuiltIn, isClusterScoped, isFluxKind, isHealthyOnceApplied, waitsForAll } from './kinds';
import { operatorNeeds } from './operator-needs';
import { outerOf } from './chart-contents';
import { podOf, workloadNeeds } from './workloads';

/** Why something is needed: mostly the field that names it. */
export type Purpose =
  | (typeof PURPOSES)[keyof typeof PURPOSES]
  | 'crd'
  | 'source'
  | 'serviceAccount'
  | 'roleBinding' // A binding for that ServiceAccount.
  | 'reference' // Any other reference of a Flux object.
  | 'workload' // What a Pod mounts or runs as.
  | 'platform' // A class, or a reference of a kind that is not Flux's: an issuer, a store, a backend.
  | 'consumer' // A Pod that mounts a claim, without which the claim does not bind.
  | 'webhook' // A release's webhook that has to admit it.
  | 'order'; // The program says that the target comes first.

/** Something that has to be in the cluster for an object's sake. */
export interface Need {
  readonly object: Manifest;
  readonly purpose: Purpose;
  /** For `crd`, the object whose kind has to be defined. For `roleBinding`, the ServiceAccount. */
  readonly target: ObjectId;
  readonly field?: FieldPath;
  /** The dry run of its whole apply stage fails without it. Otherwise the object is created, but not healthy. */
  readonly blocksApply?: boolean;
  /** It is better there first, but nothing fails without it. */
  readonly optional?: boolean;
  /** The target only has to exist, not to be ready. */
  readonly existenceOnly?: boolean;
  /** Flux may well go on without it. */
  readonly uncertain?: boolean;
  /** The object counts as healthy without it, though it does not work. So nothing ever waits for the target. */
  readonly inert?: boolean;
  /** Its controller picks up a late target by itself, so the need neither calls for a `dependsOn` nor stands in for one. */
  readonly unordered?: boolean;
  /** A chart asks `.Capabilities` for this API. */
  readonly asked?: boolean;
  /** The kinds that its field can name. */
  readonly kinds?: readonly GroupKind[];
}

/** Whether it is a chart that has the need, so that Helm's install waits or fails, and not a layer. */
export const isOfChart = ({ object, asked }: Need): boolean => object.helm !== undefined || asked === true;

const NAMESPACE_FIELD = ['metadata', 'namespace'];

export function needsOnlyNamespace(object: Manifest, { references }: ClusterModel): boolean {
  if (object.after !== undefined || object.operator || !isHealthyOnceApplied(object.id)) return false;
  return !podOf(object) && referenceFields(object.id, references).length === 0;
}

export function needsOf(object: Manifest, cluster: ClusterModel, catalog: Catalog): Need[] {
  const { id } = object;
  const needs: Need[] = [];
  if (id.namespace !== undefined && !isClusterScoped(id, catalog)) {
    const target = { group: NAMESPACE.group, kind: NAMESPACE.kind, name: id.namespace };
    needs.push({ object, purpose: 'namespace', target, field: NAMESPACE_FIELD, blocksApply: true });
  }
  // A standard install has Flux's CRDs, and those of its optional controllers are taken on trust.
  if (!isBuiltIn(id) && !isFluxKind(id)) needs.push({ object, purpose: 'crd', target: id, blocksApply: true });
  // Without its own namespace, which another rule reports, nothing that an object names can be placed.
  if (id.namespace !== undefined || isClusterScoped(id, catalog)) {
    for (const found of referencesIn(object, referenceFields(id, cluster.references)))
      (found.reference.missing ? addPlatformReference : addReference)(needs, object, found, catalog, cluster);
    for (const need of workloadNeeds(object)) needs.push(need);
  }
  if (object.operator || isResourceSet(object)) needs.push(...operatorNeeds(object));
  for (const target of object.after ?? []) needs.push({ object, purpose: 'order', target, optional: true });
  return object.unknown ? needs.filter(isKnown) : needs;
}

function isKnown({ object, purpose, field }: Need): boolean {
  if (field === undefined) return purpose !== 'crd' || !isUnknown(object, ['apiVersion']);
  return !isUnknown(object, field) && !isUnknown(object, NAMESPACE_FIELD);
}

function addReference(
  needs: Need[],
  object: Manifest,
  found: Reference,
  catalog: Catalog,
  cluster: ClusterModel,
): void {
  const { field, target, reference, optional } = found;
  if (reference.loose || (target.namespace === undefined && catalog.get(target)?.scope === 'Namespaced')) return;
  const purpose = purposeOf(object, field, target);
  // Flux leaves out a health check on the Kustomization itself: see `checkHealth`.
  if (purpose === 'healthChecks' && (waitsForAll(object) || formatId(target) === object.key)) return;
  // A Kustomization's objects each carry the target namespace, and the Namespace may be one of them.
  if (purpose === 'namespace' && (isKind(object.id, KUSTOMIZATION) || namespaceCreatedBy(object) === target.name))
    return;

  const readyExpr = purpose === 'dependsOn' ? stringAt(object.body, ...field, 'readyExpr') : undefined;
  if (readyExpr === undefined || hasGate(cluster, object.id, 'AdditiveCELDependencyCheck'))
    needs.push({ object, purpose, target, field, optional });
  // Without that gate the expression replaces Flux's own test, and most ask for the Ready condition among other things.
  // checkDependencies in https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/internal/controller/kustomization_controller.go
  else needs.push({ object, purpose, target, field, existenceOnly: !readyExpr.includes('Ready'), uncertain: true });
  if (purpose === 'serviceAccount') needs.push({ object, purpose: 'roleBinding', target, field });
}

function addPlatformReference(needs: Need[], object: Manifest, found: Reference, catalog: Catalog): void {
  const { field, target, reference, optional } = found;
  const { missing, ordered, targets } = reference;
  // A cluster-scoped object has no namespace to lend to its target.
  const isPlaced = !isClusterScoped(object.id, catalog) || valueAt(object.body, ...field, 'namespace') !== undefined;
  if (optional || (!isPlaced && reference.namespace !== 'none' && !isClusterScoped(target, catalog))) return;
  needs.push({
    object,
    purpose: 'platform',
    target,
    field,
    kinds: targets.some((kind) => isKind(kind, target)) ? targets : undefined,
    blocksApply: missing === 'refused',
    inert: missing === 'broken',
    unordered: !ordered,
    existenceOnly: missing === 'refused' || isBuiltIn(target),
    // Until its controller has written a status, a custom resource counts as healthy.
    uncertain: missing === 'unready',
  });
}

const PURPOSES = {
  dependsOn: 'dependsOn',
  healthChecks: 'healthChecks',
  valuesFrom: 'valuesFrom',
  postBuild: 'substituteFrom',
  decryption: 'decryption',
  kubeConfig: 'kubeConfig',
  targetNamespace: 'namespace',
  storageNamespace: 'namespace',
} as const;

function purposeOf({ id }: Manifest, field: FieldPath, target: ObjectId): Purpose {
  if (Object.hasOwn(PURPOSES, field[1] as string)) return PURPOSES[field[1] as keyof typeof PURPOSES];
  if (SOURCE_KINDS.some((kind) => isKind(target, kind))) return 'source';
  const impersonates = isKind(id, KUSTOMIZATION) || isKind(id, HELM_RELEASE);
  return impersonates && isKind(target, SERVICE_ACCOUNT) ? 'serviceAccount' : 'reference';
}

const AWAITED = new Set<Purpose>(['source', 'dependsOn', 'healthChecks', 'workload', 'platform', 'consumer']);

// Whether the object waits until the need is met: Flux watches sources, and polls dependencies and health checks.
// Otherwise a target that comes late fails the reconciliation, which is retried only after `spec.retryInterval`.
// Reconcile in https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/internal/controller/kustomization_controller.go
export function isAwaited({ purpose, blocksApply }: Need): boolean {
  return !blocksApply && AWAITED.has(purpose);
}

// Whether a release gives up if this comes late. An install that cannot even be stored is not counted.
// Reconcile in https://github.com/fluxcd/helm-controller/blob/v1.5.5/internal/reconcile/install.go
export function stallsIfLate(need: Need, cluster: ClusterModel): boolean {
  const { object, field, purpose, target } = need;
  const failsOnceStored = object.helm
    ? need.blocksApply && (purpose !== 'crd' || object.helm.from === 'hook')
    : field?.[1] === 'targetNamespace' && isKind(object.id, HELM_RELEASE);
  if (!failsOnceStored) return false;
  const release = outerOf(object, cluster);
  if (purpose === 'namespace' && releaseOf(release).storageNamespace === target.name) return false;
  if (isUnknown(release, ['spec', 'install'])) return false;
  return installRetries(release, hasGate(cluster, HELM_RELEASE, 'DefaultToRetryOnFailure')) < Infinity;
}
