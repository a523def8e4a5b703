import { formatKind, type GroupKind } from '../../core/identity';
import { listAt, type FieldPath, type JsonValue } from '../../core/json';

/** Why admission refuses an object. */
export interface Refusal {
  readonly field: FieldPath;
  readonly message: string;
  /** Another field that could cure it. */
  readonly unless?: FieldPath;
}

const TEMPLATE = ['spec', 'template'];

/** For each kind that leads to Pods, where it holds their `metadata` and `spec`. */
export const POD_TEMPLATES: ReadonlyMap<string, FieldPath> = new Map([
  ['Pod', []],
  ['ReplicationController', TEMPLATE],
  ['DaemonSet.apps', TEMPLATE],
  ['Deployment.apps', TEMPLATE],
  ['ReplicaSet.apps', TEMPLATE],
  ['StatefulSet.apps', TEMPLATE],
  ['Job.batch', TEMPLATE],
  ['CronJob.batch', ['spec', 'jobTemplate', ...TEMPLATE]],
]);

export const podTemplateOf = (kind: GroupKind): FieldPath | undefined => POD_TEMPLATES.get(formatKind(kind));

/** The way to each of a Pod's containers, in the order in which they start. */
export function containersOf(pod: JsonValue | undefined): FieldPath[] {
  return ['initContainers', 'containers'].flatMap((list) => listAt(pod, 'spec', list).map((_, i) => ['spec', list, i]));
}
