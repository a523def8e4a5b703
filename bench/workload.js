// An app of five objects: Namespace, OCIRepository, HelmRelease, ConfigMap and Kustomization.

const nameOf = (index) => `app-${index}`;

/** 40 lines of YAML. */
function valuesOf(name, replicaCount) {
  return {
    replicaCount,
    image: { repository: `ghcr.io/example/${name}`, tag: '1.2.3', pullPolicy: 'IfNotPresent' },
    service: { type: 'ClusterIP', port: 80, targetPort: 8080 },
    ingress: {
      enabled: true,
      className: 'traefik',
      annotations: { 'cert-manager.io/cluster-issuer': 'letsencrypt' },
      hosts: [{ host: `${name}.example.com`, paths: [{ path: '/', pathType: 'Prefix' }] }],
    },
    resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { cpu: '1', memory: '512Mi' } },
    env: [
      { name: 'LOG_LEVEL', value: 'info' },
      { name: 'PORT', value: '8080' },
    ],
    autoscaling: { enabled: true, minReplicas: 2, maxReplicas: 10 },
    podSecurityContext: { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000 },
  };
}

const sourceOf = (name) => ({
  interval: '10m',
  url: `oci://ghcr.io/example/charts/${name}`,
  ref: { tag: '1.2.3' },
  layerSelector: { mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', operation: 'copy' },
});
const releaseOf = (name, chartRef, replicas = 2) => ({ interval: '10m', chartRef, values: valuesOf(name, replicas) });
const dataOf = (name) => ({ name, region: 'eu-west-1' });

/** What a Layer makes by default. `needs` are the indexes of the apps that it depends on. */
function kustomizationOf(name, needs) {
  return {
    sourceRef: { kind: 'GitRepository', name: 'flux-system' },
    path: `./layers/main/${name}`,
    interval: '10m',
    retryInterval: '30s',
    timeout: '5m',
    prune: true,
    wait: true,
    ...(needs.length > 0 && { dependsOn: needs.map((index) => ({ name: nameOf(index) })) }),
  };
}

function plainObjectsOf(index, needs, replicas) {
  const name = nameOf(index);
  const metadata = { name, namespace: name };
  const release = releaseOf(name, { kind: 'OCIRepository', name }, replicas);
  return [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name } },
    { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'OCIRepository', metadata, spec: sourceOf(name) },
    { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', metadata, spec: release },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: dataOf(name) },
    {
      apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
      kind: 'Kustomization',
      metadata: { name, namespace: 'flux-system' },
      spec: kustomizationOf(name, needs),
    },
  ];
}

let typed;

/** The same from typed classes, but for the Kustomization, which a Layer makes. */
function declareApp(scope, name, replicas) {
  // Stock's side must not pay for loading these.
  typed ??= { ...require('fluxcdk'), ConfigMap: require('fluxcdk/k8s').ConfigMap };
  const { ConfigMap, HelmRelease, Namespace, OCIRepository } = typed;
  const namespace = new Namespace(scope, name);
  const source = new OCIRepository(namespace, name, { spec: sourceOf(name) });
  new HelmRelease(namespace, name, { spec: releaseOf(name, source, replicas) });
  new ConfigMap(namespace, name, { data: dataOf(name) });
}

module.exports = { declareApp, kustomizationOf, nameOf, plainObjectsOf };
