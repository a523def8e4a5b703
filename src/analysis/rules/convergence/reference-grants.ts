import { referenceFields } from '../../../flux/reference-fields';
import { referencesIn } from '../../../flux/references';
import type { ClusterModel } from '../../../core/fleet';
import { formatId, isKind, type ObjectId } from '../../../core/identity';
import { listAt, stringAt, type JsonValue } from '../../../core/json';
import { isUnknown, type Manifest } from '../../../core/manifest';
import { warning, type Problem } from '../rule';

const GRANT = { group: 'gateway.networking.k8s.io', kind: 'ReferenceGrant' };

// Gateway API follows a reference into another namespace only where a ReferenceGrant there allows it. Parents have rules
// of their own. A warning, since a chart may hold the grant.
// See the description in the CRD of ReferenceGrant.
export function* ungrantedReferences({ objects, existing }: ClusterModel): Iterable<Problem> {
  for (const object of objects) {
    const { id } = object;
    if (id.group !== GRANT.group || id.namespace === undefined || isUnknown(object, ['metadata', 'namespace']))
      continue;
    for (const { field, target } of referencesIn(object, referenceFields(id))) {
      const namespace: string = target.namespace ?? id.namespace;
      if (namespace === id.namespace || String(field[1]).startsWith('parentRef') || isUnknown(object, field)) continue;
      if (existing.objects.some((each) => isKind(each, GRANT) && each.namespace === namespace)) continue;
      if (objects.ofKind(GRANT).some((grant) => grant.unknown?.length || allows(grant, id, target))) continue;
      const message = `It refers to ${formatId(target)}, which no ReferenceGrant allows. So that part does not work.`;
      const hint = `Add a ReferenceGrant to the namespace ${namespace}, from ${id.kind} in ${id.namespace} to ${target.kind}.`;
      yield warning(object, message, { field, hint });
    }
  }
}

function allows({ id, body }: Manifest, from: ObjectId, to: ObjectId): boolean {
  const isOf = (entry: JsonValue, { group, kind }: ObjectId): boolean =>
    (stringAt(entry, 'group') ?? '') === group && stringAt(entry, 'kind') === kind;
  return (
    id.namespace === to.namespace &&
    listAt(body, 'spec', 'from').some(
      (entry) => isOf(entry, from) && stringAt(entry, 'namespace') === from.namespace,
    ) &&
    listAt(body, 'spec', 'to').some((entry) => isOf(entry, to) && (stringAt(entry, 'name') ?? to.name) === to.name)
  );
}
