// FluxApp in place of cdk8s's App, with everything declared in the wrong order.
import { Chart } from 'cdk8s';
import { FluxApp, GenericResource, HelmRelease, Namespace, OCIRepository } from 'fluxcdk';
import { CustomResourceDefinition } from 'fluxcdk/k8s';

const app = new FluxApp();
const chart = new Chart(app, 'shop', { namespace: 'shop' });

// Two kinds called HelmRelease, with the same name: their groups keep them apart.
new GenericResource(chart, 'store', {
  apiVersion: 'releases.example.com/v1',
  kind: 'HelmRelease',
  spec: { channel: 'stable' },
});
const source = new OCIRepository(chart, 'store', {
  spec: {
    url: 'oci://ghcr.io/stefanprodan/charts/podinfo',
    interval: '1h',
    layerSelector: { mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip' },
  },
});
new HelmRelease(chart, 'store', {
  // The null removes the chart's default limit, so it has to be written.
  spec: { chartRef: source, interval: '10m', values: { resources: { limits: null } } },
});

new CustomResourceDefinition(chart, 'helmreleases.releases.example.com', {
  spec: {
    group: 'releases.example.com',
    scope: 'Namespaced',
    names: { kind: 'HelmRelease', plural: 'helmreleases' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: {
          openAPIV3Schema: {
            type: 'object',
            properties: { spec: { type: 'object', properties: { channel: { type: 'string' } } } },
          },
        },
      },
    ],
  },
});
new Namespace(chart, 'shop');

app.synth();
