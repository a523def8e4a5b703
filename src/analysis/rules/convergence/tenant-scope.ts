import { HELM_RELEASE, KUSTOMIZATION } from '../../../flux/kinds';
import { releaseOf } from '../../../flux/release';
import { hasPolicy, stageOf } from '../../../flux/stages';
import type { ClusterModel } from '../../../core/fleet';
import { NAMESPACE, compareText, formatId, formatKind, isKind, type ObjectId } from '../../../core/identity';
import { stringAt, valueAt, type FieldPath } from '../../../core/json';
import { isUnknown } from '../../../core/manifest';
import { formatResource, type Permission } from '../../../kubernetes/admission/rbac';
import { isClusterScoped, waitsForAll } from '../../facts/kinds';
import { LOCAL_CLUSTER, targetClusterOf, type Layer, type Placed } from '../../facts/provider-index';
import { listOf } from '../../facts/wording';
import { accountOf, type Account } from '../admission/accounts';
import { hasOwnHealthTest, healthChecksOf } from '../admission/surroundings';
import { error, warning, type Problem, type Rule, type RuleContext } from '../rule';

/** Requests that Flux makes as the account. */
interface Step {
  readonly purpose: string;
  readonly permissions: readonly Permission[];
  /** It is not needed on a fresh cluster. */
  readonly canWait?: boolean;
}

// What a health check lists, besides reading the object.
// NewStatusReader in https://github.com/fluxcd/cli-utils/blob/v0.37.2-flux.1/pkg/kstatus/polling/statusreaders/default.go
const LISTED = new Map<string, Permission>([
  ['Deployment.apps', { verb: 'list', group: 'apps', resource: 'replicasets' }],
  ['ReplicaSet.apps', { verb: 'list', group: '', resource: 'pods' }],
  ['StatefulSet.apps', { verb: 'list', group: '', resource: 'pods' }],
]);

// https://github.com/helm/helm/blob/v4.2.4/pkg/storage/driver/secrets.go
const HELM_STORAGE: Step = {
  purpose: "keep Helm's record of the release",
  permissions: ['list', 'create'].map((verb) => ({ verb, group: '', resource: 'secrets' })),
};

function permissionsOn({ catalog }: RuleContext, id: ObjectId, ...verbs: string[]): Permission[] {
  const resource = catalog.get(id)?.plural;
  return verbs.map((verb) => ({ verb, group: id.group, resource, name: id.name }));
}

function healthStep(context: RuleContext, id: ObjectId, { layer }: Placed): Step {
  const listed = hasOwnHealthTest(layer.kustomization, id) ? [] : (LISTED.get(formatKind(id)) ?? []);
  return { purpose: 'check its health', permissions: permissionsOn(context, id, 'get').concat(listed) };
}

// Server-side apply is a patch, which also takes `create` for a new object. Flux goes on if it cannot read one first.
// ApplyAll in https://github.com/fluxcd/pkg/blob/ssa/v0.67.5/ssa/manager_apply.go
function applyStep(context: RuleContext, { object }: Placed): Step {
  const { index } = context.simulation.timeline;
  const need = { object, purpose: 'reference', target: object.id } as const;
  const key = index.keyOfNeed(need);
  const isNew = !index.preexists(need, key) && index.providersOf(need, LOCAL_CLUSTER, key).length < 2;
  return { purpose: 'apply it', permissions: permissionsOn(context, object.id, 'patch', ...(isNew ? ['create'] : [])) };
}

function* laterSteps(context: RuleContext, place: Placed): Iterable<Step> {
  const { object, layer } = place;
  if (stageOf(object.id) < 2 || waitsForAll(layer.kustomization)) yield healthStep(context, object.id, place);
  if (valueAt(layer.kustomization.body, 'spec', 'prune') !== true || hasPolicy(object, 'prune', 'disabled')) return;
  yield { purpose: 'prune it one day', permissions: permissionsOn(context, object.id, 'get', 'delete'), canWait: true };
}

/** Where RBAC looks for the rights to an object: in a namespace or, without one, at the cluster's scope. */
interface Scope {
  readonly namespace?: string;
  readonly field: FieldPath;
}

function scopeOf({ catalog }: RuleContext, id: ObjectId): Scope | undefined {
  // To RBAC, a Namespace lies inside itself.
  if (isKind(id, NAMESPACE)) return { namespace: id.name, field: ['metadata', 'name'] };
  if (isClusterScoped(id, catalog)) return { field: ['kind'] };
  return id.namespace === undefined ? undefined : { namespace: id.namespace, field: ['metadata', 'namespace'] };
}

/** The first thing that keeps an account from taking these steps. */
function checkAccess(
  account: Account,
  place: Placed,
  { namespace, field }: Scope,
  steps: Iterable<Step>,
): Problem | undefined {
  const { object } = place;
  if (isUnknown(object, field)) return undefined;
  const isActor = field[0] === 'spec';
  const who = (): string => `It ${isActor ? 'acts' : 'is applied'} as ${formatId(account.id)}, which`;
  if (!account.reaches(namespace)) {
    const report = account.isClosed && !account.doubtOn({}, namespace, place) ? error : warning;
    const [step] = isActor ? steps : [];
    const why = step ? ` Flux needs some to ${step.purpose}.` : '';
    return namespace === undefined || isKind(object.id, NAMESPACE)
      ? report(object, `${who()} has no rights to cluster-scoped objects.${why}`, {
          hint: "Move it to one of the platform's layers, or give the account a ClusterRoleBinding.",
        })
      : report(object, `${who()} has no rights in the namespace ${namespace}.${why}`, {
          field,
          hint: `Bind the account to a role in ${namespace}, or stay in its own namespaces.`,
        });
  }
  for (const { purpose, permissions, canWait } of isUnknown(object, ['metadata', 'name']) ? [] : steps) {
    const missing = permissions.filter((permission) => account.lacks(permission, namespace));
    if (!missing[0]) continue;
    const doubt = account.doubtOn(missing[0], namespace, place);
    const names = listOf(missing.map((each) => `${each.verb} ${formatResource(each)}`));
    const lines = [`${who()} may not ${names}${namespace ? ` in ${namespace}` : ''}. Flux needs that to ${purpose}.`];
    if (doubt) lines.push(`This is not certain: ${doubt}.`);
    return (doubt || canWait ? warning : error)(object, lines.join('\n'), {
      field,
      hint: "Add that to one of the account's roles.",
    });
  }
  return undefined;
}

/** What a layer's account does with its objects, and for its health checks. */
function* checkLayer(cluster: ClusterModel, context: RuleContext, layer: Layer): Iterable<Problem | undefined> {
  const { kustomization } = layer;
  const account = layer.parent && accountOf(cluster, context, kustomization, layer);
  if (!account) return;
  // Once the layer is applied, the bindings in it count too.
  const later = accountOf(cluster, context, kustomization) ?? account;
  // Most accounts may do all that Flux does with a kind, whatever the object's name.
  const cleared = new Set<string>();
  for (const object of layer.objects) {
    const [place, scope] = [{ object, layer }, scopeOf(context, object.id)];
    const key = `${scope?.namespace} ${formatKind(object.id)}`;
    if (!scope || cleared.has(key)) continue;
    const usual = permissionsOn(context, object.id, 'patch', 'create', 'get', 'delete').concat(
      LISTED.get(formatKind(object.id)) ?? [],
    );
    const isHeld = (each: Permission): boolean => !account.lacks({ ...each, name: undefined }, scope.namespace);
    if (account.reaches(scope.namespace) && usual.every(isHeld)) cleared.add(key);
    yield (
      checkAccess(account, place, scope, [applyStep(context, place)]) ??
      checkAccess(later, place, scope, laterSteps(context, place))
    );
  }
  for (const [i, id] of (waitsForAll(kustomization) ? [] : healthChecksOf(kustomization)).entries()) {
    const [place, scope] = [{ object: kustomization, layer }, scopeOf(context, id)];
    const step = { ...healthStep(context, id, place), purpose: `check the health of ${formatId(id)}` };
    if (scope && formatId(id) !== kustomization.key)
      yield checkAccess(later, place, { ...scope, field: ['spec', 'healthChecks', i] }, [step]);
  }
}

/** What is sure of the releases in a layer, and of its Kustomizations that were not read. */
function* checkUnread(cluster: ClusterModel, context: RuleContext, layer: Layer): Iterable<Problem | undefined> {
  for (const object of layer.objects) {
    const isRelease = isKind(object.id, HELM_RELEASE);
    if (!isRelease && !isKind(object.id, KUSTOMIZATION)) continue;
    const place = { object, layer };
    if (context.simulation.timeline.layerOf(place)?.objects.length) continue;
    const account = targetClusterOf(object, LOCAL_CLUSTER) === LOCAL_CLUSTER && accountOf(cluster, context, object);
    if (!account || isUnknown(object, ['metadata', 'namespace'])) continue;
    const target = { namespace: stringAt(object.body, 'spec', 'targetNamespace'), field: ['spec', 'targetNamespace'] };
    const storage = isRelease && { namespace: releaseOf(object).storageNamespace, field: ['spec', 'storageNamespace'] };
    yield (
      (target.namespace === undefined ? undefined : checkAccess(account, place, target, [])) ??
      (storage ? checkAccess(account, place, storage, [HELM_STORAGE]) : undefined) ??
      checkChart(account, context, place)
    );
  }
}

/** The first object of a rendered release that its account may not install. */
function checkChart(account: Account, context: RuleContext, { object: release, layer }: Placed): Problem | undefined {
  const installed = context.simulation.timeline.index.releaseAround(release);
  for (const object of installed ? context.simulation.timeline.index.objectsIn(installed) : []) {
    const scope = scopeOf(context, object.id);
    const step = { purpose: 'install it', permissions: permissionsOn(context, object.id, 'create') };
    const problem = scope && checkAccess(account, { object, layer }, scope, [step]);
    if (problem) return { ...problem, hint: "Give the release's account those rights, or turn this object off." };
  }
  return undefined;
}

export const tenantScope: Rule = {
  id: 'tenant-scope',
  summary: "A layer or a release needs a namespace or a verb that its account's roles lack.",
  inCharts: true,
  check: (cluster, context) =>
    context.simulation.timeline.index.layers
      .filter((layer) => layer.targetCluster === LOCAL_CLUSTER)
      .flatMap((layer) => [...checkLayer(cluster, context, layer), ...checkUnread(cluster, context, layer)])
      .filter((problem) => problem !== undefined)
      .sort((a, b) => compareText(a.object.key, b.object.key)),
};
