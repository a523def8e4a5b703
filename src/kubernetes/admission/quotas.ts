import type { GroupKind } from '../../core/identity';
import { listAt, objectAt, stringAt, valueAt, type JsonValue } from '../../core/json';
import { matchesSelector } from '../label-selector';
import { amountsAt, type Amounts, type SizedPod } from './limit-ranges';
import type { Refusal } from './pods';

// What counts against a ResourceQuota, under the names that its `spec.hard` uses.
// https://kubernetes.io/docs/concepts/policy/resource-quotas/

const ONE = 1000n;
const COMPUTE = ['cpu', 'memory'];
const COUNTED = ['configmaps', 'persistentvolumeclaims', 'replicationcontrollers', 'secrets', 'services'];

export function scopesOf(quota: JsonValue): JsonValue[] {
  const plain = listAt(quota, 'spec', 'scopes').map((scopeName) => ({ scopeName, operator: 'Exists' }));
  return [...plain, ...listAt(quota, 'spec', 'scopeSelector', 'matchExpressions')];
}

/** Whether a quota's scopes take in a Pod. `defaultClass` is the priority class of one that names none. */
export function isInScope(
  quota: JsonValue,
  pod: JsonValue | undefined,
  size: SizedPod,
  defaultClass?: string,
): boolean {
  return scopesOf(quota).every((scope) => {
    const name = stringAt(scope, 'scopeName');
    if (name === 'Terminating' || name === 'NotTerminating')
      return (typeof valueAt(pod, 'spec', 'activeDeadlineSeconds') === 'number') === (name === 'Terminating');
    if (name === 'BestEffort' || name === 'NotBestEffort')
      return (
        COMPUTE.some((key) => size.total.requests.get(key) || size.total.limits.get(key)) !== (name === 'BestEffort')
      );
    if (name === 'CrossNamespacePodAffinity') return looksAcrossNamespaces(valueAt(pod, 'spec', 'affinity'));
    const key = stringAt(pod, 'spec', 'priorityClassName') ?? defaultClass;
    const selector = { matchExpressions: [{ ...objectAt(scope), key: 'key' }] };
    return name === 'PriorityClass' && matchesSelector(selector, key === undefined ? {} : { key });
  });
}

function looksAcrossNamespaces(affinity: JsonValue | undefined): boolean {
  return ['podAffinity', 'podAntiAffinity']
    .flatMap((key) => [
      ...listAt(affinity, key, 'requiredDuringSchedulingIgnoredDuringExecution'),
      ...listAt(affinity, key, 'preferredDuringSchedulingIgnoredDuringExecution').map((each) =>
        valueAt(each, 'podAffinityTerm'),
      ),
    ])
    .some((term) => listAt(term, 'namespaces').length > 0 || objectAt(term, 'namespaceSelector'));
}

/** Under a quota on CPU or memory, each container has to state that amount. */
export function* unstatedAmounts({ containers }: SizedPod, hard: Amounts): Iterable<Refusal> {
  for (const name of COMPUTE) {
    for (const side of ['requests', 'limits'] as const) {
      if (!hard.has(`${side}.${name}`) && !(side === 'requests' && hard.has(name))) continue;
      for (const container of containers)
        if (!container[side].has(name)) yield { field: container.field, message: `must set ${side}.${name}` };
    }
  }
}

export function podUsage({ total }: SizedPod): Amounts {
  const usage = new Map([
    ['pods', ONE],
    ['count/pods', ONE],
  ]);
  for (const [name, amount] of total.requests) {
    usage.set(`requests.${name}`, amount);
    if (!name.includes('/')) usage.set(name, amount);
  }
  for (const [name, amount] of total.limits)
    if (COMPUTE.includes(name) || name === 'ephemeral-storage') usage.set(`limits.${name}`, amount);
  return usage;
}

/** For anything but a Pod. */
export function objectUsage({ group }: GroupKind, plural: string, body: JsonValue | undefined): Amounts {
  const resource = group === '' ? plural : `${plural}.${group}`;
  const usage = new Map([[`count/${resource}`, ONE]]);
  if (COUNTED.includes(resource)) usage.set(resource, ONE);
  if (resource === 'services') {
    const type = stringAt(body, 'spec', 'type');
    const allocates = type === 'NodePort' || valueAt(body, 'spec', 'allocateLoadBalancerNodePorts') !== false;
    const ports = listAt(body, 'spec', 'ports').filter((port) => allocates || valueAt(port, 'nodePort'));
    if (type === 'LoadBalancer') usage.set('services.loadbalancers', ONE);
    if (type === 'LoadBalancer' || type === 'NodePort') usage.set('services.nodeports', ONE * BigInt(ports.length));
  } else if (resource === 'persistentvolumeclaims') {
    const storage = amountsAt(body, 'spec', 'resources', 'requests').get('storage') ?? 0n;
    const storageClass = stringAt(body, 'spec', 'storageClassName');
    for (const prefix of storageClass === undefined ? [''] : ['', `${storageClass}.storageclass.storage.k8s.io/`])
      usage.set(`${prefix}requests.storage`, storage).set(`${prefix}${resource}`, ONE);
  }
  return usage;
}
