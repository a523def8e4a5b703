import type { Construct } from 'constructs';
import { Cluster, GenericResource, HelmApp, Layer, Namespace, lint, type HelmAppProps } from 'fluxcdk';
import { newCluster, rulesOf, specOf, synthesize } from '../../support/synth';

const helm = (scope: Construct, id: string, props: Partial<HelmAppProps> = {}) =>
  new HelmApp(scope, id, { chart: `oci://example.com/charts/${id}`, version: '1.0.0', ...props });

function setUp() {
  const { app, cluster } = newCluster();
  const monitoring = new Layer(cluster, 'monitoring');
  new Namespace(monitoring, 'metrics');
  return { app, cluster, monitoring };
}

const needsMetrics = (layer: Layer, id = 'scrape') =>
  new GenericResource(layer, id, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'metrics' } });

test('the wait is dropped for that layer alone, and neither synth nor lint warns of the retries', async () => {
  const { app, cluster, monitoring } = setUp();
  const apps = new Layer(cluster, 'apps', { neverWaitsFor: [monitoring] });
  const other = new Layer(cluster, 'other');
  needsMetrics(apps);
  needsMetrics(other, 'more');
  expect(specOf(apps).dependsOn).toBeUndefined();
  expect(specOf(other).dependsOn).toEqual([{ name: 'monitoring' }]);
  expect(synthesize(app).stderr).toBe('');
  expect((await lint({ root: app.root })).findings).toEqual([]);
});

test('it holds for the layers inside either', () => {
  const { app, cluster } = newCluster();
  const monitoring = new Layer(cluster, 'monitoring');
  new Namespace(new Layer(monitoring, 'grafana'), 'metrics');
  const shop = new Layer(new Layer(cluster, 'apps', { neverWaitsFor: [monitoring] }), 'shop');
  needsMetrics(shop);
  expect(specOf(shop).dependsOn).toBeUndefined();
  expect(app.preview().findings).toEqual([]);
});

test('a release keeps trying, and one that is told to give up is an error', () => {
  const findingsWith = (spec: HelmAppProps['spec']) => {
    const { app, cluster, monitoring } = setUp();
    const apps = new Layer(cluster, 'apps', { neverWaitsFor: [monitoring], namespace: 'flux-system' });
    helm(apps, 'exporter', { targetNamespace: 'metrics', spec });
    return app.preview().findings.map(({ severity, rule }) => `${severity} ${rule}`);
  };
  expect(findingsWith({})).toEqual([]);
  expect(findingsWith({ install: { remediation: { retries: 0 } } })).toEqual(['error release-stalls']);
});

test('a wait that remains through another layer, or is declared, is named with its route', () => {
  const { app, cluster, monitoring } = setUp();
  const configs = new Layer(cluster, 'configs');
  needsMetrics(configs);
  new Layer(cluster, 'apps', { neverWaitsFor: [monitoring], dependsOn: [configs] });
  new Layer(cluster, 'jobs', { neverWaitsFor: [monitoring], dependsOn: [monitoring] });
  const { findings } = app.preview();
  expect(rulesOf(findings)).toEqual(['still-waits', 'still-waits']);
  expect(findings.map(({ message }) => message.split(': ')[1])).toEqual([
    'apps -> configs -> monitoring.',
    'jobs -> monitoring.',
  ]);
});

test('what cannot be meant is refused at once', () => {
  const { app, cluster, monitoring } = setUp();
  expect(() => new Layer(cluster, 'a', { neverWaitsFor: ['monitoring' as never] })).toThrow('only Layers');
  expect(() => new Layer(monitoring, 'b', { neverWaitsFor: [monitoring] })).toThrow('applies it');
  expect(() => new Layer(new Cluster(app, 'two'), 'c', { neverWaitsFor: [monitoring] })).toThrow('another cluster');
});
