// Staging runs Flux 2.9 under Flux Operator, and production is still on a bootstrapped 2.8.
import { Cluster, FluxApp, GenericResource, HelmApp, Layer, Namespace } from 'fluxcdk';

const app = new FluxApp({ root: __dirname });

const staging = new Cluster(app, 'staging', {
  flux: {
    version: '2.9',
    operator: {
      sync: { url: 'ssh://git@git.example.com/acme/fleet', ref: 'refs/heads/main', pullSecret: 'flux-system' },
      cluster: { size: 'small' },
    },
  },
});
const production = new Cluster(app, 'production', { flux: { version: '2.8' } });

for (const cluster of [staging, production]) {
  const shop = new Namespace(new Layer(cluster, 'apps'), 'shop');
  new HelmApp(shop, 'web', { chart: 'oci://ghcr.io/stefanprodan/charts/podinfo', version: '6.9.2' });
}

// Its inputs are static, so the namespaces and quotas that it makes are checked like any other object.
new GenericResource(new Layer(staging, 'sandboxes', { namespace: 'flux-system' }), 'sandboxes', {
  apiVersion: 'fluxcd.controlplane.io/v1',
  kind: 'ResourceSet',
  metadata: { annotations: { 'waive.fluxcdk/unknown-kind': "This example does not import the operator's CRDs." } },
  spec: {
    inputs: [
      { team: 'search', pods: 10 },
      { team: 'billing', pods: 20 },
    ],
    resources: [
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: '<< inputs.team >>' } },
      {
        apiVersion: 'v1',
        kind: 'ResourceQuota',
        metadata: { name: 'sandbox', namespace: '<< inputs.team >>' },
        spec: { hard: { pods: '<< inputs.pods | quote >>' } },
      },
    ],
  },
});

app.synth();
