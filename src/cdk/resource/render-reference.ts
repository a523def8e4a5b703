import type { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { isBuiltIn, soundsClusterScoped } from '../../analysis/facts/kinds';
import { ARTIFACT_GENERATOR } from '../../flux/kinds';
import { referenceFields, type ReferenceField } from '../../flux/reference-fields';
import { formatId, formatKind, isKind, parseApiVersion, type GroupKind, type ObjectId } from '../../core/identity';
import type { FieldPath } from '../../core/json';
import { invalidReference } from '../../analysis/rules/synth';
import { appliedIdOf, placementOf } from './identify';
import { isApiObject } from './own-type';
import type { Ref } from './reference';
import type { RenderProblem } from './resolve';
import { traitsOf } from './traits';

export function kindOf(object: ApiObject): GroupKind {
  return { group: parseApiVersion(object.apiVersion).group, kind: object.kind };
}

/** The objects that a construct may stand for: itself, its default child, or else those inside it that fit. */
function candidatesOf(construct: IConstruct, fits: (object: ApiObject) => boolean): ApiObject[] {
  if (isApiObject(construct)) return [construct];
  const { defaultChild } = construct.node;
  const main = defaultChild ? candidatesOf(defaultChild, fits) : [];
  if (main.length === 1 && main.every(fits)) return main;
  const inside = construct.node.findAll().filter(isApiObject);
  return [inside.filter(fits), main, inside].find((objects) => objects.length > 0) ?? [];
}

function fieldAt(object: ApiObject, path: FieldPath): ReferenceField | undefined {
  const matches = (step: string, i: number): boolean => step === (typeof path[i] === 'number' ? '*' : path[i]);
  return referenceFields(kindOf(object), traitsOf(object.node.root).references).find(
    (field) => field.path.length === path.length && field.path.every(matches),
  );
}

/** Gives the value that a reference field needs in order to name a construct. */
export function renderReference(from: ApiObject, reference: Ref, path: FieldPath, problems: RenderProblem[]): unknown {
  const report = (message: string, hint?: string): null => {
    problems.push({ rule: invalidReference, field: path, message, hint });
    return null;
  };
  const construct = reference.referenceTo;
  const field = fieldAt(from, path);
  if (!construct?.node) return report('ref() was not given a construct.');
  if (!field) return report(`This field takes no construct, and was given ${construct.node.path}.`, 'Give its `name`.');

  const fits = (object: ApiObject): boolean =>
    field.targets.length === 0 ||
    field.targets.some((kind) => isKind(kindOf(object), kind)) ||
    isExtension(field, kindOf(object));
  const [target, second] = candidatesOf(construct, fits);
  if (!target) return report(`${construct.node.path} holds no Kubernetes object.`);
  const [own, id] = [appliedIdOf(from), appliedIdOf(target)];
  if (!fits(target))
    return report(`This field takes ${field.targets.map(formatKind).join(' or ')}, not ${formatId(id)}.`);
  if (second) return report(`${construct.node.path} holds several objects that fit here.`, 'Refer to one of them.');

  const [here, there] = [placementOf(from)?.cluster, placementOf(target)?.cluster];
  if (here && here !== there) {
    const place = there ? `in cluster ${there.node.id}` : 'in no cluster';
    report(`${formatId(id)} is ${place}, where Flux cannot follow a reference.`, `Make it in cluster ${here.node.id}.`);
  } else if (here && field.namespace === 'own' && id.namespace !== own.namespace && !isInReach(field, own, id)) {
    report(
      `${formatId(id)} is out of reach: this field has no namespace, so ${field.missing ? 'its controller' : 'Flux'} looks in ${own.namespace ?? 'its own'}.`,
      'Put both objects in one namespace.',
    );
  }
  return field.shape === 'string' ? id.name : { ...plainReference(field, own, id, target), ...reference.fields };
}

/** Such as an issuer or a workload of somebody else's API group. */
function isExtension({ open }: ReferenceField, kind: GroupKind): boolean {
  return open === true && !isBuiltIn(kind);
}

const hasNoNamespace = (id: ObjectId): boolean => id.namespace === undefined || soundsClusterScoped(id);

/** Flux's kinds and their targets all have a namespace. Others may be cluster-scoped, on either side. */
function isInReach({ missing }: ReferenceField, own: ObjectId, id: ObjectId): boolean {
  return missing !== undefined && (hasNoNamespace(own) || hasNoNamespace(id));
}

function plainReference(field: ReferenceField, own: ObjectId, id: ObjectId, target: ApiObject): object {
  const canCross = field.namespace === 'lock' || (field.namespace === 'free' && !soundsClusterScoped(id));
  return {
    alias: isKind(own, ARTIFACT_GENERATOR) ? id.name : undefined,
    apiVersion: field.shape === 'versioned' ? target.apiVersion : undefined,
    group: field.shape === 'grouped' && id.group !== field.targets[0]?.group ? id.group : undefined,
    kind: field.shape === 'name' ? undefined : id.kind,
    name: id.name,
    namespace:
      field.namespace === 'explicit' || (canCross && id.namespace !== own.namespace) ? id.namespace : undefined,
  };
}
