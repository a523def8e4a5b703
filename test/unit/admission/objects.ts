import { admissionRules } from '../../../src/analysis/rules/admission';
import { tenantScope } from '../../../src/analysis/rules/convergence/tenant-scope';
import { runRules } from '../../../src/analysis/rules/run';
import { catalogFor } from '../../../src/kubernetes/catalog';
import * as f from '../convergence/fleets';

export const RBAC = 'rbac.authorization.k8s.io';

export function admit(items: f.Item[], facts?: f.Facts) {
  const cluster = f.cluster(items, facts);
  const hasCrds = cluster.objects.all.some(({ id }) => id.kind === 'CustomResourceDefinition');
  return runRules([tenantScope, ...admissionRules], cluster, {
    catalog: hasCrds ? catalogFor(cluster.objects) : f.catalog,
  });
}

/** Two layers, of which the second depends on the first and waits for what it holds. */
export const staged = (first: f.Item[], second: f.Item[], spec: object = {}): f.Item[] => [
  f.layer('base', first),
  f.layer('apps', second, { ...f.dependsOn('base'), ...spec }),
];

export const level = (name: string, enforce: string, version?: string) =>
  f.namespace(name, {
    labels: {
      'pod-security.kubernetes.io/enforce': enforce,
      ...(version && { 'pod-security.kubernetes.io/enforce-version': version }),
    },
  });

const podSpec = (spec: object) => ({ containers: [{ name: 'web', image: 'web:1' }], ...spec });

export const pod = (ref: string, spec: object = {}, metadata = {}) =>
  f.object('v1', 'Pod', ref, { metadata, spec: podSpec(spec) });

export function workload(kind: string, ref: string, pods: object = {}, spec: object = {}) {
  const labels = { app: 'web' };
  const template = { metadata: { labels }, spec: podSpec(pods) };
  if (kind === 'CronJob')
    return f.object('batch/v1', kind, ref, { spec: { jobTemplate: { spec: { template } }, ...spec } });
  const apiVersion = kind === 'Job' ? 'batch/v1' : 'apps/v1';
  return f.object(apiVersion, kind, ref, { spec: { selector: { matchLabels: labels }, template, ...spec } });
}

export const service = (ref: string, spec: object) => f.object('v1', 'Service', ref, { spec });
export const quota = (ref: string, hard: object, spec = {}) =>
  f.object('v1', 'ResourceQuota', ref, { spec: { hard, ...spec } });
export const limitRange = (ref: string, ...limits: object[]) => f.object('v1', 'LimitRange', ref, { spec: { limits } });

export const rule = (group: string, resources: string, verbs: string, more = {}) => ({
  apiGroups: [group],
  resources: resources.split(' '),
  verbs: verbs.split(' '),
  ...more,
});

/** A Role, or a ClusterRole if `ref` has no namespace. */
export const role = (ref: string, rules: object[], rest = {}) =>
  f.object(`${RBAC}/v1`, ref.includes('/') ? 'Role' : 'ClusterRole', ref, { rules, ...rest });

/** `to` is such as `Role/reader`. */
export function grant(ref: string, to: string, subject: object) {
  const [kind, name] = to.split('/');
  const body = { roleRef: { apiGroup: RBAC, kind, name }, subjects: [subject] };
  return f.object(`${RBAC}/v1`, ref.includes('/') ? 'RoleBinding' : 'ClusterRoleBinding', ref, body);
}

export function webhooks(namespace: string, webhook: object = {}, kind = 'ValidatingWebhookConfiguration') {
  const base = {
    name: 'gate.example.com',
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
    clientConfig: { service: { name: 'gate', namespace } },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['pods'], operations: ['CREATE'] }],
  };
  return f.object('admissionregistration.k8s.io/v1', kind, namespace, { webhooks: [{ ...base, ...webhook }] });
}
