import { RBAC_GROUP, formatId, type ObjectId } from '../../../core/identity';
import { listAt } from '../../../core/json';
import { isUnknown } from '../../../core/manifest';
import { uniqueBy } from '../../../core/object-set';
import { isInCustomStage } from '../../../flux/flags';
import { formatResource, permissionsOf, rulesOf, type Permission } from '../../../kubernetes/admission/rbac';
import { LOCAL_CLUSTER, type Placed } from '../../facts/provider-index';
import { roleBoundBy } from '../../facts/service-accounts';
import { listOf } from '../../facts/wording';
import type { Rule, RuleContext } from '../rule';
import { accountOf, rolesOf } from './accounts';
import { refused } from './refused';

const EVERYTHING: Permission[] = [
  { verb: '*', group: '*', resource: '*' },
  { verb: '*', url: '*' },
];

/** Whether a role is applied only with its binding or after it, and so is not there for the binding's dry run. */
function comesTooLate({ simulation }: RuleContext, role: ObjectId, binding: Placed): boolean {
  const { timeline } = simulation;
  const need = { object: binding.object, purpose: 'reference', target: role } as const;
  const copies = timeline.index.providersOf(need, LOCAL_CLUSTER, formatId(role));
  if (copies.length === 0 || timeline.index.preexists(need)) return false;
  const appliesRolesFirst = isInCustomStage(timeline.index.cluster, role);
  return copies.every(
    (copy) =>
      !((appliesRolesFirst || copy.object.operator) && copy.layer === binding.layer) &&
      timeline.follows(timeline.applied(copy), timeline.applied(binding)),
  );
}

// https://kubernetes.io/docs/reference/access-authn-authz/rbac/#restrictions-on-role-binding-creation-or-update
export const roleEscalation: Rule = {
  id: 'role-escalation',
  summary: "A layer's account may not grant a role, or applies it beside its binding.",
  *check(cluster, context) {
    for (const layer of context.simulation.timeline.index.layers) {
      const isLocal = layer.parent && layer.targetCluster === LOCAL_CLUSTER;
      const account = isLocal && accountOf(cluster, context, layer.kustomization, layer);
      if (!account) continue;
      for (const object of layer.objects.filter(({ id }) => id.group === RBAC_GROUP)) {
        const { id, body } = object;
        const place = { object, layer };
        const namespace = id.kind.startsWith('Cluster') ? undefined : id.namespace;
        const isBinding = id.kind.endsWith('Binding');
        const field = [isBinding ? 'roleRef' : 'rules'];
        if ([field, ['metadata', 'name'], ['metadata', 'namespace']].some((each) => isUnknown(object, each))) continue;
        const role = isBinding ? roleBoundBy(object) : id;
        const on = ({ kind, name }: ObjectId, verb: string) => ({
          verb,
          group: RBAC_GROUP,
          resource: `${kind.toLowerCase()}s`,
          name,
        });
        const licence = on(role, isBinding ? 'bind' : 'escalate');
        // What it may not apply at all is for tenant-scope.
        if (account.lacks(on(id, 'patch'), namespace) || !account.lacks(licence, namespace)) continue;

        const who = `It is applied as ${formatId(account.id)}, which lacks the verb ${licence.verb}`;
        if (isBinding && comesTooLate(context, role, place)) {
          const showsFlags =
            layer.kustomization.declared ||
            cluster.objects.all.some(({ id }) => id.name === 'kustomize-controller' || id.kind === 'FluxInstance');
          yield refused(context, place, {
            lines: [`${who}, so the API server looks up ${formatId(role)}. At Flux's dry run that does not exist yet.`],
            isIndirect: false,
            doubt:
              account.doubtOn(licence, namespace, place) ??
              (showsFlags ? undefined : "kustomize-controller's --custom-apply-stage-kinds may apply Roles first"),
            field,
            hint: 'Move the role to a layer that this one depends on, or let the account bind it.',
          });
          continue;
        }

        const aggregates = listAt(body, 'aggregationRule', 'clusterRoleSelectors').length > 0;
        const rules = isBinding ? context.shared(rolesOf).grantOf(role).rules : rulesOf(body);
        const missing = (aggregates ? EVERYTHING : [...permissionsOf(rules)]).filter((each) =>
          account.lacks(each, namespace),
        );
        if (missing.length === 0) continue;
        const doubts = uniqueBy(missing, ({ group }) => group).map((each) => account.doubtOn(each, namespace, place));
        const names = new Set(missing.map((each) => `${each.verb} on ${formatResource(each)}`));
        yield refused(context, place, {
          lines: [`${who}, and so may grant only what it holds. It does not hold ${listOf([...names])}.`],
          isIndirect: false,
          doubt: doubts.every(Boolean) ? doubts[0] : undefined,
          field,
          hint: "Grant less, give the account those rights, or move this to one of the platform's layers.",
        });
      }
    }
  },
};
