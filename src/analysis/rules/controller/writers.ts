import type { ClusterModel } from '../../../core/fleet';
import { CONFIG_MAP, RBAC_GROUP, formatId, isKind, type ObjectId } from '../../../core/identity';
import { listAt, stringAt, textsIn, valueAt, type JsonValue } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import type { ObjectSet } from '../../../core/object-set';
import { HELM_RELEASE } from '../../../flux/kinds';
import { isKnownGroup } from '../../../flux/reference-fields';
import { releaseOf } from '../../../flux/release';
import { allows } from '../../../kubernetes/admission/rbac';
import { isBuiltIn, isFluxKind } from '../../facts/kinds';
import { objectsMadeBy } from '../../facts/provisions';
import { Roles } from '../../facts/roles';

export const EXTERNAL_SECRET = { group: 'external-secrets.io', kind: 'ExternalSecret' };

const STORE = /secret|configmap|bundle|output|destination/i;

/** Whether a field such as `existingSecret` names it. What a container takes its environment from is only read. */
function handsOver(settings: JsonValue | undefined, { name }: ObjectId): boolean {
  return textsIn(settings ?? {}, (text) => text === name).some(
    ({ field }) => STORE.test(field.slice(-2).join()) && !field.includes('envFrom') && !field.includes('valueFrom'),
  );
}

const resources = new WeakMap<ObjectSet, Manifest[]>();

/** Whether an operator may add keys to a Secret or ConfigMap. ExternalSecrets say which, and are judged apart. */
export function hasOperator({ objects }: ClusterModel, target: ObjectId): boolean {
  const isCustom = ({ id }: Manifest): boolean => !isBuiltIn(id) && !isFluxKind(id) && !isKind(id, EXTERNAL_SECRET);
  if (!resources.has(objects)) resources.set(objects, objects.all.filter(isCustom));
  return resources.get(objects)!.some((object) => {
    const { id, body } = object;
    // Without its CRD, a cluster-wide resource cannot be told by its namespace.
    const isNear = id.namespace === target.namespace || id.namespace === undefined || id.kind.startsWith('Cluster');
    if (!isNear) return false;
    if (objectsMadeBy(object).some((made) => formatId(made) === formatId(target))) return true;
    if (isKnownGroup(id.group) && id.kind !== 'ClusterExternalSecret') return false;
    return (id.name === target.name && STORE.test(id.kind)) || handsOver(body.spec, target);
  });
}

/** Whether an account of its namespace may change a Secret or ConfigMap, as a Job does that stores a certificate. */
export function isWritable({ objects, releases }: ClusterModel, target: ObjectId): boolean {
  // The roles of a chart that was not rendered are not in view.
  const isHandedIt = (release: Manifest): boolean =>
    !releases?.has(release.key) &&
    releaseOf(release).targetNamespace === target.namespace &&
    handsOver(valueAt(release.body, 'spec', 'values'), target);
  if (objects.ofKind(HELM_RELEASE).some(isHandedIt)) return true;

  const rbac = objects.all.filter(({ id }) => id.group === RBAC_GROUP);
  const isNear = ({ id, body }: Manifest): boolean =>
    id.kind === 'RoleBinding'
      ? id.namespace === target.namespace
      : listAt(body, 'subjects').some((subject) => stringAt(subject, 'namespace') === target.namespace);
  const { rules, isPartial } = new Roles(rbac.filter(({ id }) => id.kind.endsWith('Role'))).heldThrough(
    rbac.filter(isNear),
  );
  const resource = isKind(target, CONFIG_MAP) ? 'configmaps' : 'secrets';
  return isPartial || ['update', 'patch'].some((verb) => allows(rules, { verb, resource, name: target.name }));
}
