import { RBAC_GROUP, formatId, type ObjectId } from '../../core/identity';
import { listAt, objectAt, stringAt, type JsonObject } from '../../core/json';
import { isUnknown, type Manifest } from '../../core/manifest';
import { DEFAULT_ROLES, EVERY_ACCOUNT } from '../../kubernetes/admission/default-roles';
import { rulesOf, type PolicyRule } from '../../kubernetes/admission/rbac';
import { matchesSelector } from '../../kubernetes/label-selector';
import { roleBoundBy } from './service-accounts';

/** What one or more roles allow. */
export interface Grant {
  readonly rules: readonly PolicyRule[];
  /** A role is not in the repository, or holds an unknown variable, so anything else may be allowed too. */
  readonly isPartial: boolean;
  /** A role gathers the rules of others, to which a chart may add those for its own kinds. */
  readonly aggregates: boolean;
}

const UNKNOWN: Grant = { rules: [], isPartial: true, aggregates: false };

const unionOf = (grants: readonly Grant[]): Grant => ({
  rules: grants.flatMap(({ rules }) => rules),
  isPartial: grants.some(({ isPartial }) => isPartial),
  aggregates: grants.some(({ aggregates }) => aggregates),
});

/** The roles of a cluster: the default ones, and those among these objects. */
export class Roles {
  private readonly roles = new Map<
    string,
    { body: JsonObject; isGlobal: boolean; isKnown: boolean; isVague?: boolean }
  >();
  private readonly grants = new Map<string, Grant>();

  constructor(objects: readonly Manifest[]) {
    for (const body of DEFAULT_ROLES) {
      const id = { group: RBAC_GROUP, kind: 'ClusterRole', name: stringAt(body, 'metadata', 'name') ?? '' };
      this.roles.set(formatId(id), { body, isGlobal: true, isKnown: true });
    }
    for (const object of objects) {
      const { id, body } = object;
      const isKnown = !isUnknown(object, ['rules']) && !isUnknown(object, ['aggregationRule']);
      const isVague = isUnknown(object, ['metadata', 'labels']);
      const isGlobal = id.kind === 'ClusterRole';
      this.roles.set(formatId(isGlobal ? { ...id, namespace: undefined } : id), { body, isGlobal, isKnown, isVague });
    }
  }

  grantOf(role: ObjectId): Grant {
    const key = formatId(role);
    if (!this.grants.has(key)) this.grants.set(key, this.gather(key, new Set()));
    return this.grants.get(key) as Grant;
  }

  /** What an account with these bindings may do. */
  heldThrough(bindings: readonly Manifest[]): Grant {
    const own = bindings.map((binding) => this.grantOf(roleBoundBy(binding)));
    return unionOf([...own, { rules: rulesOf(EVERY_ACCOUNT), isPartial: false, aggregates: false }]);
  }

  private gather(key: string, seen: Set<string>): Grant {
    const role = this.roles.get(key);
    if (!role?.isKnown) return UNKNOWN;
    seen.add(key);
    const selectors = listAt(role.body, 'aggregationRule', 'clusterRoleSelectors');
    if (selectors.length === 0) return { rules: rulesOf(role.body), isPartial: false, aggregates: false };
    const parts: Grant[] = [];
    for (const [other, { body, isGlobal, isVague }] of this.roles) {
      if (isGlobal && isVague) parts.push(UNKNOWN);
      const labels = objectAt(body, 'metadata', 'labels') ?? {};
      if (isGlobal && !seen.has(other) && selectors.some((each) => matchesSelector(objectAt(each) ?? {}, labels)))
        parts.push(this.gather(other, seen));
    }
    return { ...unionOf(parts), aggregates: true };
  }
}
