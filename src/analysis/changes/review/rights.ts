import { RBAC_GROUP, formatId } from '../../../core/identity';
import type { Manifest } from '../../../core/manifest';
import { groupBy } from '../../../core/object-set';
import { allows, formatResource, permissionsOf, rulesOf, type Permission } from '../../../kubernetes/admission/rbac';
import { Roles } from '../../facts/roles';
import { roleBoundBy, subjectsOfBinding } from '../../facts/service-accounts';
import type { Side } from '../side';
import type { Edit } from './edits';
import type { NewRights } from './result';

const isRbac = ({ id }: Manifest): boolean => id.group === RBAC_GROUP;
const isBinding = ({ id }: Manifest): boolean => id.kind.endsWith('Binding');
const scopeOf = ({ id }: Manifest): string | undefined => (id.kind.startsWith('Cluster') ? undefined : id.namespace);

// https://kubernetes.io/docs/concepts/security/rbac-good-practices/#privilege-escalation-risks
function isSensitive({ verb, resource = '', group }: Permission): boolean {
  if (verb === '*' || resource === '*' || ['escalate', 'bind', 'impersonate'].includes(verb)) return true;
  if (group === '' && resource === 'secrets') return ['get', 'list', 'watch'].includes(verb);
  return ['pods/exec', 'pods/attach', 'nodes/proxy', 'serviceaccounts/token'].includes(resource);
}

/** Resources with the same verbs share a phrase. */
function phrased(permissions: readonly Permission[]): Pick<NewRights, 'rights' | 'sensitive'> {
  const targetOf = (each: Permission): string =>
    (each.group === '*' && each.resource === '*' ? 'everything' : formatResource(each)) +
    (each.name === undefined ? '' : ` named ${each.name}`);
  const targets = [...groupBy(permissions, targetOf)].map(([target, own]) => ({
    target,
    verbs: [...new Set(own.map(({ verb }) => verb))].sort().join(', '),
    sensitive: own.some(isSensitive),
  }));
  targets.sort((a, b) => Number(b.sensitive) - Number(a.sensitive) || a.target.length - b.target.length);
  const rights = [...groupBy(targets, ({ verbs, sensitive }) => `${sensitive} ${verbs}`).values()].map(
    (same) => `${same[0].verbs} on ${same.map(({ target }) => target).join(', ')}`,
  );
  return { rights, ...(targets[0]?.sensitive && { sensitive: true }) };
}

function rbacOf({ cluster }: Side) {
  const all = cluster?.objects.all.filter(isRbac) ?? [];
  const grants = all
    .filter(isBinding)
    .flatMap((binding) =>
      subjectsOfBinding(binding).map((subject) => ({ subject, role: roleBoundBy(binding), scope: scopeOf(binding) })),
    );
  return { roles: new Roles(all.filter((each) => !isBinding(each))), grants };
}

/** A right that was held before is not new, under whatever names. One that a role gains is told once, for the role. */
export function newRights(edits: readonly Edit[], sides: readonly [Side, Side]): NewRights[] {
  const own = edits.filter(({ next }) => isRbac(next));
  if (own.length === 0) return [];
  const [before, after] = [rbacOf(sides[0]), rbacOf(sides[1])];
  const grantsTo = groupBy(before.grants, ({ subject }) => subject);
  const grantsOf = groupBy(after.grants, ({ role }) => formatId(role));
  const held = (subject: string, scope: string | undefined) =>
    (grantsTo.get(subject) ?? []).filter((grant) => grant.scope === undefined || grant.scope === scope);
  const had = ({ subject, role, scope }: (typeof after.grants)[number]): boolean =>
    held(subject, scope).some((grant) => formatId(grant.role) === formatId(role));
  const edited = new Set(own.map(({ next }) => next.key));
  /** A label is enough to pass a ClusterRole's rules on to the holders of a role that gathers them. */
  const passedOn = ({ next, place }: Edit): NewRights[] =>
    [...grantsOf].flatMap(([key, grants]) => {
      const { role } = grants[0];
      if (next.id.kind !== 'ClusterRole' || edited.has(key) || !after.roles.grantOf(role).aggregates) return [];
      const [was, is] = [before.roles.grantOf(role).rules, after.roles.grantOf(role).rules];
      const offered = [...permissionsOf(after.roles.grantOf(next.id).rules)];
      const gained = offered.filter((each) => allows(is, each) && !allows(was, each));
      const subjects = [...new Set(grants.filter(had).map(({ subject }) => subject))];
      return gained.length > 0 && subjects.length > 0 ? { ...place, subjects, role, ...phrased(gained) } : [];
    });

  return own.flatMap((edit): NewRights | NewRights[] => {
    const { old, next, place } = edit;
    const namespace = scopeOf(next);
    const where = { ...place, ...(namespace !== undefined && { namespace }) };
    if (!isBinding(next)) {
      const role = { group: RBAC_GROUP, kind: next.id.kind, ...(namespace && { namespace }), name: next.id.name };
      const grants = grantsOf.get(formatId(role)) ?? [];
      const subjects = [...new Set(grants.filter(had).map(({ subject }) => subject))];
      const rules = next.body.aggregationRule ? after.roles.grantOf(role).rules : rulesOf(next.body);
      const oldRules = old ? before.roles.grantOf(role).rules : [];
      const gained = [...permissionsOf(rules)].filter((each) => !allows(oldRules, each));
      const further = passedOn(edit);
      const isToldOtherwise = grants.length + further.length > 0 && subjects.length === 0;
      if (gained.length === 0 || isToldOtherwise) return further;
      return [{ ...where, subjects, role, ...phrased(gained) }, ...further];
    }
    const role = roleBoundBy(next);
    const { rules, isPartial } = after.roles.grantOf(role);
    const gains = subjectsOfBinding(next)
      .filter((subject) => !had({ subject, role, scope: namespace }))
      .map((subject) => {
        const oldRules = held(subject, namespace).flatMap((grant) => before.roles.grantOf(grant.role).rules);
        return { subject, gained: [...permissionsOf(rules)].filter((each) => !allows(oldRules, each)) };
      })
      .filter(({ gained }) => isPartial || gained.length > 0);
    const subjects = gains.map(({ subject }) => subject);
    return gains.length === 0 ? [] : { ...where, subjects, role, ...phrased(gains.flatMap(({ gained }) => gained)) };
  });
}
