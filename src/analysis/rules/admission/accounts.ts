import type { ClusterModel } from '../../../core/fleet';
import { CRD, RBAC_GROUP, SERVICE_ACCOUNT, formatId, type GroupKind, type ObjectId } from '../../../core/identity';
import { definedKind, isUnknown, type Manifest } from '../../../core/manifest';
import { memoize } from '../../../core/memoize';
import { flagsFor } from '../../../flux/flags';
import { HELM_RELEASE } from '../../../flux/kinds';
import { allows, type Permission } from '../../../kubernetes/admission/rbac';
import { isBuiltIn, isFluxKind } from '../../facts/kinds';
import { LOCAL_CLUSTER, type Layer, type Placed } from '../../facts/provider-index';
import type { Grant, Roles } from '../../facts/roles';
import { grantsAccess, serviceAccountOf } from '../../facts/service-accounts';
import type { RuleContext } from '../rule';
import { surroundingsOf } from './surroundings';

const rbacKind = (kind: string): GroupKind => ({ group: RBAC_GROUP, kind });

export function rolesOf(_: ClusterModel, { shared }: RuleContext): Roles {
  const { Roles } = require('../../facts/roles') as typeof import('../../facts/roles');
  const roles = shared(surroundingsOf).ofKind(rbacKind('Role'), rbacKind('ClusterRole'));
  return new Roles(roles.filter(({ layer }) => layer.targetCluster === LOCAL_CLUSTER).map(({ object }) => object));
}

/** Bindings that may be for any account. */
function vagueBindingsOf({ objects, existing }: ClusterModel): Pick<Manifest, 'id'>[] {
  const bindings = ['RoleBinding', 'ClusterRoleBinding'].flatMap((kind) => objects.ofKind(rbacKind(kind)));
  return [
    ...bindings.filter((binding) => isUnknown(binding, ['subjects'])),
    ...existing.objects.filter((id) => id.group === RBAC_GROUP && id.kind.endsWith('Binding')).map((id) => ({ id })),
  ];
}

/** The ServiceAccount that a Kustomization or a HelmRelease impersonates, if its bindings are known. `layer` is the Kustomization's. */
export function accountOf(
  cluster: ClusterModel,
  context: RuleContext,
  actor: Manifest,
  layer?: Layer,
): Account | undefined {
  const { defaultServiceAccount } = flagsFor(cluster, actor.id);
  const id = serviceAccountOf(actor, defaultServiceAccount);
  if (!id || isUnknown(actor, ['spec', 'serviceAccountName'])) return undefined;
  const { timeline } = context.simulation;
  const { index } = timeline;
  if (index.preexists({ object: actor, purpose: 'roleBinding', target: id })) return undefined;
  // A binding that is applied only with the layer or after it comes too late.
  const done = layer && timeline.reconciliationOf(layer).stages[2];
  const bindings = index
    .bindingsOf(id, LOCAL_CLUSTER)
    .map((binding) => binding.inner ?? binding)
    .filter((binding) => !done || !timeline.follows(timeline.applied(binding), done));
  if (bindings.length === 0 || bindings.some(({ object }) => isUnknown(object, ['metadata', 'namespace'])))
    return undefined;
  return new Account(id, bindings, actor.declared === true || defaultServiceAccount !== undefined, cluster, context);
}

export class Account {
  constructor(
    readonly id: ObjectId,
    private readonly bindings: readonly Placed[],
    /** In a repository that is not locked down, further bindings may come from elsewhere. */
    readonly isClosed: boolean,
    private readonly cluster: ClusterModel,
    private readonly context: RuleContext,
  ) {}

  /** Whether it may have any right in a namespace or, without one, at the cluster's scope. */
  reaches(namespace: string | undefined): boolean {
    const bindings = [...this.bindings.map(({ object }) => object), ...this.context.shared(vagueBindingsOf)];
    return grantsAccess(bindings, namespace);
  }

  /** Whether its roles rule this out, as far as they are known. */
  lacks(permission: Permission, namespace: string | undefined): boolean {
    const { rules, isPartial, aggregates } = this.grantIn(namespace);
    if (isPartial || allows(rules, permission)) return false;
    // Whatever brings a CRD from elsewhere is likely to add its kinds to the default roles.
    const { group } = permission;
    return (
      !aggregates ||
      !isCustom(group) ||
      this.cluster.objects.ofKind(CRD).some((crd) => definedKind(crd).group === group)
    );
  }

  /** Why it may have what it lacks after all, by the time that it applies an object. */
  doubtOn({ group }: Partial<Permission>, namespace: string | undefined, place: Placed): string | undefined {
    const around = this.context.shared(surroundingsOf);
    const { objects } = this.cluster;
    if (!this.isClosed && !objects.get({ ...this.id, ...SERVICE_ACCOUNT }))
      return `${formatId(this.id)} is made elsewhere, and may have more bindings`;
    if (
      this.grantIn(namespace).aggregates &&
      isCustom(group) &&
      objects.ofKind(HELM_RELEASE).some(({ key }) => this.cluster.releases?.get(key)?.isUncertain !== false)
    )
      return 'a chart may add to its roles';
    const binding = { ...rbacKind(namespace === undefined ? 'ClusterRoleBinding' : 'RoleBinding'), namespace };
    const source = around.sourceOf(binding, place, around.timeline.applied(place));
    return around.patchesOn(place, ...this.bindings) ?? (source && `another binding could allow it, and ${source}`);
  }

  private readonly grantIn = memoize((namespace: string | undefined): Grant => {
    const { shared } = this.context;
    const own = this.bindings.map(({ object }) => object).filter((binding) => grantsAccess([binding], namespace));
    const grant = shared(rolesOf).heldThrough(own);
    return grantsAccess(shared(vagueBindingsOf), namespace) ? { ...grant, isPartial: true } : grant;
  });
}

const isCustom = (group = ''): boolean => !isBuiltIn({ group, kind: '' }) && !isFluxKind({ group, kind: '' });
