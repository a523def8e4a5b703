import { readinessOf } from '../../../src/flux/readiness';

const has = (...pairs: string[]) => ({
  conditions: pairs.map((pair) => pair.split(/[= ]/)).map(([type, status, reason]) => ({ type, status, reason })),
});
const pods = (count: number) => ({
  observedGeneration: 2,
  replicas: 2,
  updatedReplicas: count,
  readyReplicas: 2,
  availableReplicas: 2,
});
const partition = { replicas: 2, updateStrategy: { rollingUpdate: { partition: 1 } } };
const HELM = 'helm.toolkit.fluxcd.io/v2 HelmRelease';

test.each<[string, string, object, object?]>([
  ['ready', 'v1 ConfigMap', {}],
  ['ready', 'apps/v1 ControllerRevision', {}],
  ['ready', 'a.example.com/v1 Widget', {}],
  ['ready', 'a.example.com/v1 constructor', has('MadeUp=False')],
  ['failing', 'a.example.com/v1 Widget', has('Ready=False')],
  ['progressing', 'a.example.com/v1 Widget', has('Ready=Perhaps')],
  ['progressing', 'a.example.com/v1 Widget', has('Ready=True', 'Reconciling=True')],
  ['progressing', HELM, {}],
  ['progressing', HELM, { observedGeneration: -1 }],
  ['progressing', HELM, { observedGeneration: 1, ...has('Ready=True') }],
  ['ready', HELM, { observedGeneration: 2, ...has('Ready=True', 'Reconciling=True', 'MadeUp=False') }],
  ['failing', HELM, { observedGeneration: -1, ...has('Ready=False', 'Reconciling=True') }],
  ['stalled', HELM, { observedGeneration: 2, ...has('Ready=False', 'Stalled=True') }],
  ['failing', HELM, { observedGeneration: 1, ...has('Ready=False', 'Stalled=True') }],
  ['ready', 'source.toolkit.fluxcd.io/v1 HelmRepository', { observedGeneration: -1 }, { type: 'oci' }],
  ['ready', 'notification.toolkit.fluxcd.io/v1beta3 Alert', {}],
  ['progressing', 'notification.toolkit.fluxcd.io/v1beta2 Alert', { observedGeneration: -1 }],
  ['progressing', 'apps/v1 DaemonSet', { desiredNumberScheduled: 0 }],
  [
    'ready',
    'apps/v1 DaemonSet',
    { observedGeneration: 2, desiredNumberScheduled: 1, updatedNumberScheduled: 1, numberAvailable: 1 },
  ],
  ['ready', 'apps/v1 Deployment', pods(2), { replicas: 2 }],
  ['progressing', 'apps/v1 Deployment', pods(1), { replicas: 2 }],
  ['progressing', 'apps/v1 Deployment', pods(2), { replicas: 1 }],
  ['stalled', 'apps/v1 Deployment', { ...pods(1), ...has('Progressing=False ProgressDeadlineExceeded') }],
  ['progressing', 'apps/v1 StatefulSet', pods(1), { replicas: 2 }],
  ['ready', 'apps/v1 StatefulSet', pods(1), partition],
  ['progressing', 'batch/v1 Job', {}],
  ['ready', 'batch/v1 Job', has('Complete=True')],
  ['stalled', 'batch/v1 Job', has('Failed=True')],
  ['ready', 'v1 Pod', { phase: 'Succeeded', ...has('Ready=False') }],
  ['stalled', 'v1 Pod', { phase: 'Failed' }],
  ['progressing', 'v1 PersistentVolumeClaim', { phase: 'Pending' }],
  ['progressing', 'apiregistration.k8s.io/v1 APIService', has('Available=False')],
  ['ready', 'apiextensions.k8s.io/v1 CustomResourceDefinition', has('Established=True')],
])('%s: %s with the status %j', (state, type, status, spec = {}) => {
  const [apiVersion, kind] = type.split(' ');
  const body = {
    apiVersion,
    kind,
    metadata: { generation: 2 },
    spec,
    ...(Object.keys(status).length > 0 && { status }),
  };
  expect(readinessOf(JSON.parse(JSON.stringify(body))).state).toBe(state);
});

test('what is being deleted is not ready', () => {
  const body = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { deletionTimestamp: '2025-01-01T00:00:00Z' } };
  expect(readinessOf(body)).toEqual({ state: 'progressing', message: 'It is being deleted' });
});
