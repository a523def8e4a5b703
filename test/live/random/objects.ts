/** A Kubernetes object that a generator may still edit. */
export interface Draft {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; labels?: Record<string, string>; annotations?: Record<string, string> };
  [field: string]: any;
}

export const SOURCE = { kind: 'GitRepository', name: 'flux-system' };

export function draft(apiVersion: string, kind: string, name: string, namespace?: string, rest: object = {}): Draft {
  return { apiVersion, kind, metadata: { name, namespace }, ...rest };
}

export const namespace = (name: string) => draft('v1', 'Namespace', name);

export const configMap = (name: string, within: string, data: object = { a: 'b' }) =>
  draft('v1', 'ConfigMap', name, within, { data });

export function claim(name: string, within: string): Draft {
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  return draft('v1', 'PersistentVolumeClaim', name, within, { spec });
}

export function widgetCrd(group: string): Draft {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  const spec = { group, scope: 'Namespaced', names: { kind: 'Widget', plural: 'widgets' }, versions };
  return draft('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `widgets.${group}`, undefined, { spec });
}

export const widget = (group: string, name: string, within: string) =>
  draft(`${group}/v1`, 'Widget', name, within, { spec: { size: 1 } });

/** A release of the chart in `CHART`. */
export function release(name: string, within: string, spec: object = {}): Draft {
  const chart = { spec: { chart: './charts/store', sourceRef: { ...SOURCE, namespace: 'flux-system' } } };
  return draft('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, within, { spec: { interval: '10m', chart, ...spec } });
}

export const CHART = {
  'charts/store/Chart.yaml': 'apiVersion: v2\nname: store\nversion: 1.0.0\n',
  'charts/store/templates/claim.yaml': `apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: '{{ .Release.Name }}-files'
spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
`,
};

/** Sets one of kustomize-controller's annotations, or with no value removes it. */
export function annotate({ metadata }: Draft, key: 'prune' | 'reconcile' | 'ssa', value?: string): void {
  const annotations = (metadata.annotations ??= {});
  if (value) annotations[`kustomize.toolkit.fluxcd.io/${key}`] = value;
  else delete annotations[`kustomize.toolkit.fluxcd.io/${key}`];
}
