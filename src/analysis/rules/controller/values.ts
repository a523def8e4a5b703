import type { GroupKind } from '../../../core/identity';
import { listAt, stringAt, valueAt, type FieldPath, type Text } from '../../../core/json';
import { isUnknown, type Manifest } from '../../../core/manifest';
import type { ClusterModel } from '../../../core/fleet';
import { isOpaque } from '../../../kubernetes/opaque';

/** The text at a path, unless it is empty or the cluster will see another. */
export function knownText(object: Manifest, ...field: FieldPath): string | undefined {
  const text = stringAt(object.body, ...field);
  return text === undefined || isOpaque(text) || isUnknown(object, field) ? undefined : text;
}

/** Whether a field has a value, known or not. */
export function has(object: Manifest, ...field: FieldPath): boolean {
  return (valueAt(object.body, ...field) ?? '') !== '';
}

/** `knownText` for a field that has a default. */
export function knownTextOr(fallback: string, object: Manifest, ...field: FieldPath): string | undefined {
  return has(object, ...field) ? knownText(object, ...field) : fallback;
}

/** The path of each item of a list. */
export function itemsAt(object: Manifest, ...field: FieldPath): FieldPath[] {
  return listAt(object.body, ...field).map((_, index) => [...field, index]);
}

/** The known texts at paths below `spec`, in which `*` stands for each item of a list: `dependsOn.*.readyExpr`. */
export function textsAt(object: Manifest, ...paths: readonly string[]): Text[] {
  const found: Text[] = [];
  const follow = (field: FieldPath, steps: readonly string[]): void => {
    const step = steps[field.length - 1];
    if (step === undefined) {
      const text = knownText(object, ...field);
      if (text !== undefined) found.push({ field, text });
    } else if (step === '*') {
      for (const item of itemsAt(object, ...field)) follow(item, steps);
    } else if (has(object, ...field, step)) {
      follow([...field, step], steps);
    }
  };
  for (const path of paths) follow(['spec'], path.split('.'));
  return found;
}

/** The object that the reference at `field` names, if the cluster shows it. */
export function targetOf(
  cluster: ClusterModel,
  object: Manifest,
  kind: GroupKind,
  ...field: FieldPath
): Manifest | undefined {
  const name = knownText(object, ...field, 'name');
  const namespace = stringAt(object.body, ...field, 'namespace') ?? object.id.namespace;
  return name === undefined ? undefined : cluster.objects.get({ ...kind, namespace, name });
}
