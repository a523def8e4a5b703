import type { ClusterModel } from '../../../core/fleet';
import { SECRET, type GroupKind } from '../../../core/identity';
import { objectAt, type FieldPath } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { isOpaque } from '../../../kubernetes/opaque';
import { targetOf } from './values';

/** A Secret or ConfigMap whose keys are all in view. */
export interface Visible {
  /** Its identity, for messages. */
  readonly key: string;
  readonly keys: ReadonlySet<string>;
}

/** The marks of an object that something else fills in or has filled: a replicator, a generator, a person. */
const FILLED_ELSEWHERE = /replicat|reflect|generat|inject|service-account\.name$|\/(ssa|reconcile)$/i;

/** What the reference at `field` names, if its manifest shows every key that the controller will find. */
export function visibleAt(
  cluster: ClusterModel,
  object: Manifest,
  field: FieldPath,
  kind: GroupKind = SECRET,
): Visible | undefined {
  const target = targetOf(cluster, object, kind, ...field);
  if (!target) return undefined;
  const keysIn = (...path: string[]): string[] => Object.keys(objectAt(target.body, ...path) ?? {});
  const keys = [...keysIn('data'), ...keysIn('stringData'), ...keysIn('binaryData')];
  const marks = [...keysIn('metadata', 'annotations'), ...keysIn('metadata', 'labels')];
  const isPartial =
    target.unknown?.some((path) => path.length < 2) || marks.some((mark) => FILLED_ELSEWHERE.test(mark));
  if (keys.length === 0 || isPartial || keys.some(isOpaque)) return undefined;
  return { key: target.key, keys: new Set(keys) };
}
