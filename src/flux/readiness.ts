import { ALERT, FLUX_KINDS, HELM_REPOSITORY, PROVIDER } from './kinds';
import { isKind, formatKind, parseApiVersion, type GroupKind } from '../core/identity';
import { listAt, objectAt, stringAt, valueAt, type FieldPath, type JsonObject } from '../core/json';

/** A condition as the server has it. Newer controllers add types and reasons, so these are plain text. */
export interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason?: string;
  readonly message?: string;
}

export interface Readiness {
  /** `failing` is still being retried by its controller; `stalled` stays so until something is changed. */
  readonly state: 'ready' | 'progressing' | 'failing' | 'stalled';
  readonly reason?: string;
  readonly message?: string;
}

const READY: Readiness = { state: 'ready' };
const progressing = (message: string): Readiness => ({ state: 'progressing', message });
const stalled = (message: string): Readiness => ({ state: 'stalled', message });

export function conditionsOf(body: JsonObject): Condition[] {
  return listAt(body, 'status', 'conditions').map((condition) => {
    const [reason, message] = [stringAt(condition, 'reason'), stringAt(condition, 'message')];
    const [type = '', status = ''] = [stringAt(condition, 'type'), stringAt(condition, 'status')];
    return { type, status, ...(reason && { reason }), ...(message && { message }) };
  });
}

function conditionOf(body: JsonObject, type: string, status?: string): Condition | undefined {
  return conditionsOf(body).find((found) => found.type === type && (status === undefined || found.status === status));
}

function from({ type, status, reason, message }: Condition, state: Readiness['state']): Readiness {
  return { state, ...(reason && { reason }), message: message ?? `${type} is ${status}` };
}

function numberAt(body: JsonObject, ...path: FieldPath): number | undefined {
  const value = valueAt(body, ...path);
  return typeof value === 'number' ? value : undefined;
}

/** Ready once each of these counts in the status has reached the wanted number. */
function counted(body: JsonObject, wanted: number, ...fields: string[]): Readiness {
  for (const field of fields) {
    const actual = numberAt(body, 'status', field) ?? 0;
    if (actual < wanted) return progressing(`${field} is ${actual} of ${wanted}`);
  }
  return READY;
}

const replicasOf = (body: JsonObject): number => numberAt(body, 'spec', 'replicas') ?? 1;
const isOnDelete = (body: JsonObject): boolean => stringAt(body, 'spec', 'updateStrategy', 'type') === 'OnDelete';

function replicated(body: JsonObject, ...fields: string[]): Readiness {
  const extra = (numberAt(body, 'status', 'replicas') ?? 0) - replicasOf(body);
  return extra > 0 ? progressing(`${extra} more to terminate`) : counted(body, replicasOf(body), ...fields);
}

function needs(body: JsonObject, type: string): Readiness {
  const condition = conditionOf(body, type);
  if (!condition) return progressing(`It has no ${type} condition yet`);
  return condition.status === 'True' ? READY : from(condition, 'progressing');
}

function inPhase(body: JsonObject, phase: string): Readiness {
  const actual = stringAt(body, 'status', 'phase');
  return actual === phase ? READY : progressing(`Its phase is ${actual ?? 'not set'}, not ${phase}`);
}

/** The built-in kinds that show readiness in a way of their own. */
const BUILT_IN: Readonly<Record<string, (body: JsonObject) => Readiness>> = {
  'APIService.apiregistration.k8s.io': (body) => needs(body, 'Available'),
  'CustomResourceDefinition.apiextensions.k8s.io': (body) => {
    const refused = conditionOf(body, 'NamesAccepted', 'False');
    return refused ? from(refused, 'stalled') : needs(body, 'Established');
  },
  'DaemonSet.apps': (body) => {
    const wanted = numberAt(body, 'status', 'desiredNumberScheduled') ?? 0;
    return counted(body, wanted, ...(isOnDelete(body) ? [] : ['updatedNumberScheduled']), 'numberAvailable');
  },
  'Deployment.apps': (body) => {
    const progress = conditionOf(body, 'Progressing');
    if (progress?.reason === 'ProgressDeadlineExceeded') return from(progress, 'stalled');
    return replicated(body, 'updatedReplicas', 'availableReplicas');
  },
  'Job.batch': (body) => {
    const failed = conditionOf(body, 'Failed', 'True');
    if (failed) return from(failed, 'stalled');
    return conditionOf(body, 'Suspended', 'True') ? READY : needs(body, 'Complete');
  },
  Namespace: (body) => inPhase(body, 'Active'),
  PersistentVolumeClaim: (body) => inPhase(body, 'Bound'),
  Pod: (body) => {
    const phase = stringAt(body, 'status', 'phase');
    if (phase === 'Failed') return stalled(stringAt(body, 'status', 'message') ?? 'Its phase is Failed');
    return phase === 'Succeeded' ? READY : needs(body, 'Ready');
  },
  'ReplicaSet.apps': (body) => replicated(body, 'availableReplicas'),
  ReplicationController: (body) => replicated(body, 'availableReplicas'),
  'StatefulSet.apps': (body) => {
    const pods = replicated(body, 'readyReplicas');
    if (pods.state !== 'ready' || isOnDelete(body)) return pods;
    const held = numberAt(body, 'spec', 'updateStrategy', 'rollingUpdate', 'partition') ?? 0;
    return counted(body, replicasOf(body) - held, 'updatedReplicas');
  },
};

/** Kinds whose controller always reports a generation, so that an empty status means it has not looked yet. */
const OBSERVED = ['DaemonSet.apps', 'Deployment.apps', 'ReplicaSet.apps', 'ReplicationController', 'StatefulSet.apps'];

/** Flux never reconciles these, so they have no status to wait for. */
function isStatic(kind: GroupKind, body: JsonObject): boolean {
  if (isKind(kind, HELM_REPOSITORY)) return stringAt(body, 'spec', 'type') === 'oci';
  return (isKind(kind, ALERT) || isKind(kind, PROVIDER)) && !objectAt(body, 'status');
}

/** Whether a live object is ready, by Kubernetes' conventions. A condition of any other type plays no part. */
export function readinessOf(body: JsonObject): Readiness {
  const kind = { group: parseApiVersion(stringAt(body, 'apiVersion') ?? '').group, kind: stringAt(body, 'kind') ?? '' };
  if (stringAt(body, 'metadata', 'deletionTimestamp')) return progressing('It is being deleted');
  if (isStatic(kind, body)) return READY;

  const name = formatKind(kind);
  const isFlux = FLUX_KINDS.some((flux) => isKind(kind, flux));
  const ready = conditionOf(body, 'Ready');
  const generation = numberAt(body, 'metadata', 'generation') ?? 0;
  const observed = numberAt(body, 'status', 'observedGeneration') ?? (OBSERVED.includes(name) ? 0 : generation);
  // Flux moves `observedGeneration` only when a pass ends well, so behind it a failure is still the latest news.
  if (observed < generation && (!ready || ready.status === 'True')) {
    return progressing(
      observed > 0 ? 'Its controller has not seen the latest change yet' : 'No controller has seen it yet',
    );
  }

  const stall = conditionOf(body, 'Stalled', 'True');
  if (stall && observed >= generation) return from(stall, 'stalled');
  const own = Object.hasOwn(BUILT_IN, name) ? BUILT_IN[name] : undefined;
  if (own && observed >= generation) return own(body);
  if (ready && ready.status !== 'True') return from(ready, ready.status === 'False' ? 'failing' : 'progressing');
  // Flux sets Reconciling on each routine pass, and turns Ready to Unknown if the pass has work to do.
  const reconciling = isFlux ? undefined : conditionOf(body, 'Reconciling', 'True');
  if (reconciling) return from(reconciling, 'progressing');
  if (ready) return from(ready, 'ready');
  return isFlux ? progressing('It has no Ready condition yet') : READY;
}
