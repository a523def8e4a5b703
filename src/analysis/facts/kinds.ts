import { isFluxGroup } from '../../flux/api-versions';
import { HELM_REPOSITORY, ALERT, PROVIDER, isResourceSet } from '../../flux/kinds';
import { isPaused } from '../../flux/operator/switches';
import { API_SERVICE, isKind, parseApiVersion, type GroupKind, type ObjectId } from '../../core/identity';
import { listAt, stringAt, valueAt } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import type { Catalog } from '../../kubernetes/catalog';

// Other groups below k8s.io, such as Gateway API's, come from CRDs. These are listed rather than taken from a catalog,
// so that importing a schema never reorders a file.
const KUBERNETES_GROUPS = new Set(
  `admissionregistration apiextensions apiregistration authentication authorization certificates coordination discovery
   events flowcontrol.apiserver internal.apiserver networking node rbac.authorization resource scheduling storage
   storagemigration`
    .split(/\s+/)
    .map((name) => `${name}.k8s.io`),
);

// The built-in kinds that take time to become healthy. For an APIService, see `passesEarly`.
// legacyTypes in https://github.com/fluxcd/cli-utils/blob/v0.37.2-flux.1/pkg/kstatus/status/core.go
const SLOW_KINDS = new Set(
  'APIService DaemonSet Deployment Job PersistentVolumeClaim Pod ReplicaSet Service StatefulSet'.split(' '),
);

export function isFluxKind({ group }: GroupKind): boolean {
  return isFluxGroup(group);
}

export function isBuiltIn({ group }: GroupKind): boolean {
  // The group of a CRD must have a dot.
  return !group.includes('.') || KUBERNETES_GROUPS.has(group);
}

/** Groups that a distribution or a cloud serves from the start, and that nobody installs through Flux. A guess, so it only silences. */
export function isPlatformGroup({ group }: GroupKind): boolean {
  return /^(?:talos\.dev|(?:helm|k3s)\.cattle\.io|cloud\.google\.com|eks\.amazonaws\.com|vpcresources\.k8s\.aws|.+\.(?:gke|openshift)\.io)$/.test(
    group,
  );
}

/** The best guess without a CRD: `ClusterIssuer` is cluster-scoped, a database's `Cluster` is not. */
export function soundsClusterScoped({ kind }: GroupKind): boolean {
  return /^Cluster[A-Z]/.test(kind);
}

/** Asked for each object, and sorted objects come in runs of one kind, so the last answer is kept. */
let lastScope: { kind: GroupKind; catalog: Catalog; isCluster: boolean } | undefined;

export function isClusterScoped(kind: GroupKind, catalog: Catalog): boolean {
  if (lastScope?.catalog === catalog && isKind(kind, lastScope.kind)) return lastScope.isCluster;
  const scope = catalog.get(kind)?.scope;
  lastScope = { kind, catalog, isCluster: scope === undefined ? soundsClusterScoped(kind) : scope === 'Cluster' };
  return lastScope.isCluster;
}

/** The identity in the cluster. Kustomize gives a namespace to cluster-scoped kinds that it does not know. */
export function liveId(id: ObjectId, catalog: Catalog): ObjectId {
  if (id.namespace === undefined || !isClusterScoped(id, catalog)) return id;
  return { group: id.group, kind: id.kind, name: id.name };
}

export function isHealthyOnceApplied(kind: GroupKind): boolean {
  return isBuiltIn(kind) && !SLOW_KINDS.has(kind.kind);
}

// Flux's static objects, which no controller reconciles: a health check passes even while they cannot work.
// migrationToStatic in https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/controller/helmrepository_controller.go
export function isStatic({ id, body }: Manifest): boolean {
  if (isKind(id, HELM_REPOSITORY)) return stringAt(body, 'spec', 'type') === 'oci';
  return isKind(id, ALERT) || isKind(id, PROVIDER);
}

export function isSuspended(object: Manifest): boolean {
  if (isResourceSet(object)) return isPaused(object);
  return isFluxKind(object.id) && valueAt(object.body, 'spec', 'suspend') === true && !isStatic(object);
}

// With `spec.wait`, Flux checks the health of all that it applied, and ignores `spec.healthChecks`.
// checkHealth in https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/internal/controller/kustomization_controller.go
export function waitsForAll(kustomization: Manifest): boolean {
  return valueAt(kustomization.body, 'spec', 'wait') === true;
}

/** The `current` expression by which a Kustomization judges the health of a kind, if it has one. */
export function healthExpressionOf({ body }: Manifest, { group, kind }: GroupKind): string | undefined {
  const entry = listAt(body, 'spec', 'healthCheckExprs').find(
    (each) =>
      parseApiVersion(stringAt(each, 'apiVersion') ?? '').group === group && (stringAt(each, 'kind') ?? kind) === kind,
  );
  return entry === undefined ? undefined : (stringAt(entry, 'current') ?? '');
}

// Whether a Kustomization takes an object for healthy before it works. An APIService has `Available` and no `Ready`.
// Compute in https://github.com/fluxcd/cli-utils/blob/v0.37.2-flux.1/pkg/kstatus/status/status.go
export function passesEarly(kustomization: Manifest, object: Manifest): boolean {
  return isKind(object.id, API_SERVICE) ? healthExpressionOf(kustomization, object.id) === undefined : isStatic(object);
}
