import type { JsonObject } from '../../core/json';

const READ = 'get list watch';
const WRITE = 'create delete deletecollection patch update';
const FLUX = `notification.toolkit.fluxcd.io source.toolkit.fluxcd.io source.extensions.fluxcd.io helm.toolkit.fluxcd.io
  image.toolkit.fluxcd.io kustomize.toolkit.fluxcd.io`;

const words = (text: string): string[] => text.split(/\s+/);
const rule = (verbs: string, groups: string, resources: string): JsonObject => ({
  verbs: words(verbs),
  apiGroups: words(groups),
  resources: words(resources),
});
const withStatus = (resources: string): string => resources.replace(/\S+/g, '$& $&/status');
const labelOf = (role: string): JsonObject => ({ [`rbac.authorization.k8s.io/aggregate-to-${role}`]: 'true' });

const part = (name: string, role: string, rules: JsonObject[]): JsonObject => ({
  metadata: { name, labels: labelOf(role) },
  rules,
});
const whole = (name: string, within?: string): JsonObject => ({
  metadata: { name, labels: within === undefined ? {} : labelOf(within) },
  aggregationRule: { clusterRoleSelectors: [{ matchLabels: labelOf(name) }] },
});

/** The ClusterRoles for users, as kube-apiserver 1.34 creates them, and what `flux install` adds to them. */
export const DEFAULT_ROLES: readonly JsonObject[] = [
  { metadata: { name: 'cluster-admin' }, rules: [rule('*', '*', '*'), { verbs: ['*'], nonResourceURLs: ['*'] }] },
  whole('admin'),
  whole('edit', 'admin'),
  whole('view', 'edit'),
  part('system:aggregate-to-admin', 'admin', [
    rule('create', 'authorization.k8s.io', 'localsubjectaccessreviews'),
    rule(`${READ} ${WRITE}`, 'rbac.authorization.k8s.io', 'rolebindings roles'),
  ]),
  part('system:aggregate-to-edit', 'edit', [
    rule(`${READ} ${WRITE}`, '', 'pods/attach pods/exec pods/portforward pods/proxy secrets services/proxy'),
    rule(WRITE, '', 'pods configmaps events persistentvolumeclaims serviceaccounts services'),
    rule(WRITE, '', 'replicationcontrollers replicationcontrollers/scale'),
    rule('impersonate', '', 'serviceaccounts'),
    rule('create', '', 'pods/eviction serviceaccounts/token'),
    rule(
      WRITE,
      'apps extensions',
      'daemonsets deployments deployments/rollback deployments/scale replicasets replicasets/scale',
    ),
    rule(WRITE, 'apps', 'statefulsets statefulsets/scale'),
    rule(WRITE, 'extensions', 'replicationcontrollers/scale'),
    rule(WRITE, 'autoscaling', 'horizontalpodautoscalers'),
    rule(WRITE, 'batch', 'cronjobs jobs'),
    rule(WRITE, 'policy', 'poddisruptionbudgets'),
    rule(WRITE, 'networking.k8s.io extensions', 'ingresses networkpolicies'),
    rule(`${READ} ${WRITE}`, 'coordination.k8s.io', 'leases'),
    rule(WRITE, 'resource.k8s.io', 'resourceclaims resourceclaimtemplates'),
  ]),
  part('system:aggregate-to-view', 'view', [
    rule(
      READ,
      '',
      'bindings configmaps endpoints events limitranges pods/log replicationcontrollers/scale serviceaccounts',
    ),
    rule(READ, '', withStatus('namespaces persistentvolumeclaims pods replicationcontrollers resourcequotas services')),
    rule(READ, 'discovery.k8s.io', 'endpointslices'),
    rule(
      READ,
      'apps extensions',
      `${withStatus('daemonsets deployments replicasets')} deployments/scale replicasets/scale`,
    ),
    rule(READ, 'apps', 'controllerrevisions statefulsets statefulsets/scale statefulsets/status'),
    rule(READ, 'extensions', 'replicationcontrollers/scale'),
    rule(READ, 'autoscaling', withStatus('horizontalpodautoscalers')),
    rule(READ, 'batch', withStatus('cronjobs jobs')),
    rule(READ, 'policy', withStatus('poddisruptionbudgets')),
    rule(READ, 'networking.k8s.io extensions', 'ingresses ingresses/status networkpolicies'),
    rule(READ, 'resource.k8s.io', 'resourceclaims resourceclaims/status resourceclaimtemplates'),
  ]),
  part('flux-edit-flux-system', 'edit', [rule(WRITE, FLUX, '*')]),
  part('flux-view-flux-system', 'view', [rule(READ, FLUX, '*')]),
];

/** What every ServiceAccount may do, through the default bindings of its groups. */
export const EVERY_ACCOUNT: JsonObject = {
  rules: [
    rule('create', 'authorization.k8s.io', 'selfsubjectaccessreviews selfsubjectrulesreviews'),
    rule('create', 'authentication.k8s.io', 'selfsubjectreviews'),
    {
      verbs: ['get'],
      nonResourceURLs: words(`/api /api/* /apis /apis/* /healthz /livez /openapi /openapi/* /readyz /version /version/
        /.well-known/openid-configuration /.well-known/openid-configuration/ /openid/v1/jwks /openid/v1/jwks/`),
    },
  ],
};
