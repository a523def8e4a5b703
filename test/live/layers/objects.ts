// Flux passes an object through Go's types before the API server sees it, so the server alone does not show its fate.

const object = (apiVersion: string, kind: string, rest: object, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'NAME', namespace: 'shop', ...metadata },
  ...rest,
});
const map = (rest: object, metadata = {}) => object('v1', 'ConfigMap', rest, metadata);
const service = (...ports: object[]) => object('v1', 'Service', { spec: { ports } });
function deployment(container: object, spec = {}, metadata = {}) {
  const labels = { app: 'web' };
  const template = {
    metadata: { labels, ...metadata },
    spec: { containers: [{ name: 'web', image: 'web', ...container }] },
  };
  return object('apps/v1', 'Deployment', { spec: { selector: { matchLabels: labels }, template, ...spec } });
}
const role = (rest: object) => object('rbac.authorization.k8s.io/v1', 'Role', rest);
const bucket = (spec: object, metadata = {}) =>
  object(
    'source.toolkit.fluxcd.io/v1',
    'Bucket',
    {
      spec: { suspend: true, interval: '1h', bucketName: 'a', endpoint: '127.0.0.1:1', ...spec },
    },
    metadata,
  );
const variable = (name: string, value: unknown) => ({ name, value });

const UID = '0b9c8f0e-4b1f-4a51-9d0c-0c6a4d0e2a11';
const MANAGED = [{ manager: 'kubectl', operation: 'Update', apiVersion: 'v1', fieldsType: 'FieldsV1', fieldsV1: {} }];

export const OBJECTS = {
  plain: deployment({}),
  'number-in-data': map({ data: { a: 1 } }),
  'null-in-data': map({ data: { a: null } }),
  'number-in-annotation': map({}, { annotations: { a: 1 } }),
  'null-in-label': map({}, { labels: { a: null } }),
  'flag-in-pod-label': deployment({}, {}, { labels: { app: 'web', a: true } }),
  'number-in-pod-annotation': deployment({}, {}, { annotations: { a: 1 } }),
  'number-in-env': deployment({ env: [variable('A', 1)] }),
  'null-in-env': deployment({ env: [variable('A', null)] }),
  'null-item': deployment({ args: [null] }),
  'repeated-env': deployment({ env: [variable('A', 'a'), variable('A', 'b')] }),
  'repeated-port': deployment({ ports: [{ containerPort: 80 }, { containerPort: 80 }] }),
  'port-of-two-protocols': service({ name: 'a', port: 53 }, { name: 'b', port: 53, protocol: 'UDP' }),
  'port-as-text': service({ port: '80' }),
  'replicas-as-text': deployment({}, { replicas: '2' }),
  'replicas-with-fraction': deployment({}, { replicas: 1.5 }),
  'quantity-as-number': deployment({ resources: { limits: { cpu: 0.5, memory: 1e9 } } }),
  'bad-quantity': deployment({ resources: { limits: { memory: '1GB' } } }),
  'map-for-list': deployment({ env: {} }),
  'list-for-map': deployment({ resources: [] }),
  'server-fields': map({}, { creationTimestamp: null, generation: 3 }),
  'old-uid': map({}, { uid: UID }),
  'old-uid-in-custom': bucket({}, { uid: UID }),
  'empty-uid': map({}, { uid: '' }),
  'managed-fields': map({}, { managedFields: MANAGED }),
  'managed-fields-in-custom': bucket({}, { managedFields: MANAGED }),
  'no-managed-fields': map({}, { managedFields: [] }),
  'old-version-in-custom': bucket({}, { resourceVersion: '12' }),
  'old-time': map({}, { creationTimestamp: '2020-01-02T03:04:05Z', selfLink: '/a' }),
  'being-deleted': map({}, { deletionTimestamp: '2020-01-02T03:04:05Z' }),
  'owner-elsewhere': map({}, { ownerReferences: [{ apiVersion: 'v1', kind: 'Secret', name: 'a' }] }),
  'old-address': object('v1', 'Service', { spec: { ports: [{ port: 80 }], clusterIP: 'None', clusterIPs: ['None'] } }),
  'flag-in-custom-annotation': bucket({}, { annotations: { a: true } }),
  'old-version': map({}, { resourceVersion: '12' }),
  status: object('v1', 'Service', { spec: { ports: [{ port: 80 }] }, status: { loadBalancer: {} } }),
  'secret-not-base64': object('v1', 'Secret', { data: { a: 'not base64!' } }),
  'unknown-in-role': role({ rule: [] }),
  'unknown-in-custom': bucket({ sise: 1 }),
  'null-in-custom': bucket({ prefix: null }),
  'unknown-null-in-custom': bucket({ sise: null }),
};

/** The layer becomes ready, but without something that its file says. */
export const LOST = {
  'unknown-field': deployment({ securityContext: { fsGroup: 1 } }),
  'unknown-on-top': map({ datum: { a: 'b' } }),
  'unknown-in-metadata': map({}, { label: { a: 'b' } }),
  'wrong-case': deployment({}, { Replicas: 2 }),
  'flag-in-label': map({}, { labels: { a: true } }),
  'number-in-custom-label': bucket({}, { labels: { a: 1 } }),
};
