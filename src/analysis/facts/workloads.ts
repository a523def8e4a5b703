import { CONFIG_MAP, SECRET, SERVICE_ACCOUNT, isKind, type GroupKind } from '../../core/identity';
import { listAt, objectAt, stringAt, valueAt, type FieldPath, type JsonValue } from '../../core/json';
import { isUnknown, type Manifest } from '../../core/manifest';
import { POD_TEMPLATES } from '../../kubernetes/admission/pods';
import { PRIORITY_CLASS, RUNTIME_CLASS, STORAGE_CLASS } from './classes';
import { isBuiltIn, isHealthyOnceApplied } from './kinds';
import type { Need } from './needs';

export const CLAIM = { group: '', kind: 'PersistentVolumeClaim' };

/** By the kind's name alone, which is cheap to ask of every object. No two built-in kinds share one. */
const POD_SPECS = new Map([...POD_TEMPLATES].map(([kind, path]) => [kind.split('.')[0], [...path, 'spec']]));

/** Where an object says what Pods it runs, unless it runs none. */
export function podOf({ id, body }: Manifest): FieldPath | undefined {
  const pod = POD_SPECS.get(id.kind);
  if (!pod || !isBuiltIn(id)) return undefined;
  const spec = objectAt(body, 'spec');
  return spec?.replicas === 0 || spec?.suspend === true ? undefined : pod;
}

/** What a workload's Pods mount or run as, and the classes that they and claims name. */
export function workloadNeeds(object: Manifest): Need[] {
  const pod = podOf(object);
  if (!pod) return isKind(object.id, CLAIM) ? storageNeeds(object, ['spec']) : [];
  // Such as a CronJob.
  if (isHealthyOnceApplied(object.id))
    return classNeeds(object, pod).map((need) => ({ ...need, inert: true, unordered: true }));
  const needs = podNeeds(object, pod);
  for (const need of classNeeds(object, pod))
    needs.push(mayPassWithoutPods(object) ? { ...need, uncertain: true } : need);
  return needs;
}

// stsConditions, daemonsetConditions in https://github.com/fluxcd/cli-utils/blob/v0.37.2-flux.1/pkg/kstatus/status/core.go
function mayPassWithoutPods({ id, body }: Manifest): boolean {
  if (id.kind === 'StatefulSet') return stringAt(body, 'spec', 'updateStrategy', 'type') === 'OnDelete';
  const pod = objectAt(body, 'spec', 'template', 'spec');
  return id.kind === 'DaemonSet' && (pod?.nodeSelector ?? pod?.affinity) !== undefined;
}

function classNeed(object: Manifest, kind: GroupKind, field: FieldPath, how: Partial<Need>): Need[] {
  const name = stringAt(object.body, ...field);
  return name === undefined ? [] : [{ object, purpose: 'platform', target: { ...kind, name }, field, ...how }];
}

// Admission refuses a Pod whose priority or runtime class does not exist, and its controller backs off ever longer.
// https://kubernetes.io/docs/reference/access-authn-authz/admission-controllers/
function classNeeds(object: Manifest, pod: FieldPath): Need[] {
  const spec = objectAt(object.body, ...pod);
  const needs: Need[] = [];
  const how = { blocksApply: object.id.kind === 'Pod' };
  if (spec?.priorityClassName) needs.push(...classNeed(object, PRIORITY_CLASS, [...pod, 'priorityClassName'], how));
  if (spec?.runtimeClassName) needs.push(...classNeed(object, RUNTIME_CLASS, [...pod, 'runtimeClassName'], how));
  listAt(spec, 'volumes').forEach((volume, v) => {
    if (valueAt(volume, 'ephemeral'))
      needs.push(...storageNeeds(object, [...pod, 'volumes', v, 'ephemeral', 'volumeClaimTemplate', 'spec']));
  });
  listAt(object.body, 'spec', 'volumeClaimTemplates').forEach((_, i) => {
    needs.push(...storageNeeds(object, ['spec', 'volumeClaimTemplates', i, 'spec']));
  });
  return needs;
}

/** A claim stays Pending until its class is there, and is then provisioned. One that names its volume needs no class. */
function storageNeeds(object: Manifest, claim: FieldPath): Need[] {
  const spec = objectAt(object.body, ...claim);
  if (spec?.volumeName || spec?.selector) return [];
  return classNeed(object, STORAGE_CLASS, [...claim, 'storageClassName'], { unordered: true });
}

/** Whether an object runs a Pod that has, or may have, this claim among its volumes, be it only on a schedule. */
export function mayUseClaim(object: Manifest, claim: string): boolean {
  const pod = podOf(object);
  if (!pod) return false;
  const isTemplated = (template: JsonValue): boolean =>
    claim.replace(/\d+$/, '') === `${stringAt(template, 'metadata', 'name')}-${object.id.name}-`;
  return (
    isUnknown(object, [...pod, 'volumes']) ||
    listAt(object.body, ...pod, 'volumes').some(
      (each) => stringAt(each, 'persistentVolumeClaim', 'claimName') === claim,
    ) ||
    listAt(object.body, 'spec', 'volumeClaimTemplates').some(isTemplated)
  );
}

function podNeeds(object: Manifest, pod: FieldPath): Need[] {
  const { id, body } = object;
  const spec = valueAt(body, ...pod);
  const found: Need[] = [];
  const add = ({ group, kind }: GroupKind, ...path: FieldPath): void => {
    const name = stringAt(spec, ...path);
    if (name === undefined || valueAt(spec, ...path.slice(0, -1), 'optional') === true) return;
    // Admission refuses a bare Pod whose ServiceAccount does not exist.
    // https://kubernetes.io/docs/reference/access-authn-authz/service-accounts-admin/
    const blocksApply = id.kind === 'Pod' && kind === SERVICE_ACCOUNT.kind;
    const target = { group, kind, namespace: id.namespace, name };
    found.push({ object, purpose: 'workload', target, field: [...pod, ...path], blocksApply });
  };

  add(SERVICE_ACCOUNT, 'serviceAccountName');
  for (const list of ['initContainers', 'containers']) {
    listAt(spec, list).forEach((container, c) => {
      listAt(container, 'envFrom').forEach((_, i) => {
        add(CONFIG_MAP, list, c, 'envFrom', i, 'configMapRef', 'name');
        add(SECRET, list, c, 'envFrom', i, 'secretRef', 'name');
      });
      listAt(container, 'env').forEach((variable, i) => {
        if (valueAt(variable, 'valueFrom') === undefined) return;
        add(CONFIG_MAP, list, c, 'env', i, 'valueFrom', 'configMapKeyRef', 'name');
        add(SECRET, list, c, 'env', i, 'valueFrom', 'secretKeyRef', 'name');
      });
    });
  }
  const mounted = mountedVolumes(spec);
  listAt(spec, 'volumes').forEach((volume, v) => {
    if (!mounted.has(stringAt(volume, 'name'))) return;
    add(CONFIG_MAP, 'volumes', v, 'configMap', 'name');
    add(SECRET, 'volumes', v, 'secret', 'secretName');
    add(CLAIM, 'volumes', v, 'persistentVolumeClaim', 'claimName');
    listAt(volume, 'projected', 'sources').forEach((_, i) => {
      add(CONFIG_MAP, 'volumes', v, 'projected', 'sources', i, 'configMap', 'name');
      add(SECRET, 'volumes', v, 'projected', 'sources', i, 'secret', 'name');
    });
  });
  return found;
}

/** The kubelet sets up only the volumes that a container uses. */
function mountedVolumes(spec: JsonValue | undefined): Set<string | undefined> {
  const containers = [...listAt(spec, 'initContainers'), ...listAt(spec, 'containers')];
  const uses = containers.flatMap((each) => [...listAt(each, 'volumeMounts'), ...listAt(each, 'volumeDevices')]);
  return new Set(uses.map((use) => stringAt(use, 'name')));
}
