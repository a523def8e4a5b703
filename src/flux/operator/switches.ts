import { CONFIG_MAP, SECRET, isKind, type ObjectId } from '../../core/identity';
import { stringAt } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { OPERATOR_GROUP } from '../kinds';

/** One of Flux Operator's own annotations. It does not read kustomize-controller's. */
export function switchOf({ body }: Manifest, name: 'reconcile' | 'force' | 'copyFrom'): string | undefined {
  return stringAt(body, 'metadata', 'annotations', `${OPERATOR_GROUP}/${name}`);
}

/** Whether the operator leaves one of its own resources alone, even when that is deleted. */
export function isPaused(object: Manifest): boolean {
  return object.id.group === OPERATOR_GROUP && switchOf(object, 'reconcile')?.toLowerCase() === 'disabled';
}

/** The ConfigMap or Secret whose data the operator puts into this one. */
export function copySourceOf(object: Manifest): ObjectId | undefined {
  const kind = [CONFIG_MAP, SECRET].find((each) => isKind(object.id, each));
  const [namespace, name, more] = switchOf(object, 'copyFrom')?.split('/') ?? [];
  return kind && namespace && name && more === undefined ? { ...kind, namespace, name } : undefined;
}
