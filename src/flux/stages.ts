import { CRD, NAMESPACE, RBAC_GROUP, compareIds, isKind, type GroupKind } from '../core/identity';
import { objectAt, stringAt } from '../core/json';
import type { Manifest } from '../core/manifest';
import { KUSTOMIZATION, OPERATOR_GROUP } from './kinds';

/**
 * Flux's apply stages: CRDs, Namespaces and ClusterRoles; then kinds that end in Class; then the rest. It dry-runs each
 * as a whole before writing any of it, and waits for each of the first two to be ready. For the stage that
 * `--custom-apply-stage-kinds` adds, see `isInCustomStage`.
 * ApplyAllStaged in https://github.com/fluxcd/pkg/blob/ssa/v0.67.5/ssa/manager_apply.go
 */
export type Stage = 0 | 1 | 2;

const CLUSTER_ROLE = { group: RBAC_GROUP, kind: 'ClusterRole' };

export function stageOf(kind: GroupKind): Stage {
  if (isKind(kind, CRD) || isKind(kind, NAMESPACE) || isKind(kind, CLUSTER_ROLE)) return 0;
  return kind.kind.endsWith('Class') ? 1 : 2;
}

// ReconcileOrder in https://github.com/fluxcd/pkg/blob/ssa/v0.67.5/ssa/sort.go
const FIRST = `CustomResourceDefinition Namespace ClusterRole ClusterClass RuntimeClass PriorityClass StorageClass
  VolumeSnapshotClass IngressClass GatewayClass ClusterRoleBinding ResourceQuota ServiceAccount Role RoleBinding
  ConfigMap Secret Service LimitRange Deployment StatefulSet CronJob PodDisruptionBudget`.split(/\s+/);
const LAST = ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'];

function rankOf({ kind }: GroupKind): number {
  return FIRST.includes(kind) ? FIRST.indexOf(kind) - FIRST.length : LAST.indexOf(kind) + 1;
}

/** The stages that hold something, each in the order in which Flux writes it. */
export function stagesOf(objects: readonly Manifest[]): Manifest[][] {
  const stages: [Manifest[], Manifest[], Manifest[]] = [[], [], []];
  for (const object of objects) stages[stageOf(object.id)].push(object);
  for (const stage of stages) stage.sort((a, b) => rankOf(a.id) - rankOf(b.id) || compareIds(a.id, b.id));
  return stages.filter((stage) => stage.length > 0);
}

// Whether Flux leaves the object alone, so that it is never even created.
// ExclusionSelector in https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/internal/controller/kustomization_controller.go
export function isSkipped(object: Manifest): boolean {
  return hasPolicy(object, 'reconcile', 'disabled') || hasPolicy(object, 'ssa', 'ignore');
}

const keysOf = (group: string, ...names: Policy[]): Partial<Record<Policy, string>> =>
  Object.fromEntries(names.map((name) => [name, `${group}/${name}`]));

type Policy = 'reconcile' | 'ssa' | 'prune' | 'force';
const POLICY_KEYS = keysOf(KUSTOMIZATION.group, 'reconcile', 'ssa', 'prune', 'force');
/** Flux Operator heeds only its own. */
const OPERATOR_KEYS = keysOf(OPERATOR_GROUP, 'prune', 'force');

// A label counts like an annotation, in upper or lower case.
// AnyInMetadata in https://github.com/fluxcd/pkg/blob/ssa/v0.67.5/ssa/utils/meta.go
export function hasPolicy({ body, operator }: Manifest, policy: Policy, value: string): boolean {
  const key = (operator ? OPERATOR_KEYS : POLICY_KEYS)[policy];
  if (key === undefined) return false;
  const metadata = objectAt(body, 'metadata');
  const maps = [metadata?.annotations, metadata?.labels];
  return maps.some((map) => map !== undefined && stringAt(map, key)?.toLowerCase() === value);
}
