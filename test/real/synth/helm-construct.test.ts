import { App, Chart, Helm, Lazy, type HelmProps } from 'cdk8s';
import type { Construct } from 'constructs';
import { Layer, Namespace } from 'fluxcdk';
import { tempDir } from '../../support/files';
import { newApp, newCluster } from '../../support/synth';

const folder = tempDir({
  'chart/Chart.yaml': '{apiVersion: v2, name: web, version: 1.0.0}',
  'chart/templates/map.yaml': `{{ if .Values.broken }}{{ fail "no such value" }}{{ end }}
{ apiVersion: v1, kind: ConfigMap, metadata: { name: web }, data: { home: {{ .Release.Namespace }} } }`,
  kubeconfig: `{apiVersion: v1, kind: Config, current-context: mine, contexts: [{name: mine, context: {cluster: mine, namespace: laptop}}],
    clusters: [{name: mine, cluster: {server: "https://127.0.0.1:1"}}]}`,
});

function releaseNamespace(scope: Construct, props?: Partial<HelmProps>): string {
  const helm = new Helm(scope, `web${scope.node.children.length}`, { chart: `${folder}/chart`, ...props });
  return helm.apiObjects[0]!.toJson().data.home;
}

afterEach(() => jest.restoreAllMocks());

test.each([{}, { HELM_NAMESPACE: 'laptop' }])("cdk8s's Helm takes its namespace from the app alone: %j", (env) => {
  jest.replaceProperty(process, 'env', { ...process.env, KUBECONFIG: `${folder}/kubeconfig`, ...env });
  const { app, cluster } = newCluster();
  const layer = new Layer(cluster, 'apps', { namespace: 'shop' });
  expect(releaseNamespace(layer)).toBe('shop');
  expect(releaseNamespace(new Namespace(layer, 'inner'))).toBe('inner');
  expect(releaseNamespace(new Layer(cluster, 'moved', { spec: { targetNamespace: 'there' } }))).toBe('there');
  expect(releaseNamespace(new Chart(app, 'plain'))).toBe('default');
  const namespace = Lazy.any({ produce: () => 'late' });
  expect(releaseNamespace(new Chart(app, 'lazy', { namespace }))).toBe('late');
  expect(releaseNamespace(layer, { namespace: 'given' })).toBe('given');
  expect(releaseNamespace(layer, { helmFlags: ['-n', 'flag'] })).toBe('flag');
  // An app that is not ours is left as it is.
  expect(releaseNamespace(new Chart(new App(), 'stock'))).toBe('laptop');
});

test("a Helm that fails gives helm's reason", () => {
  const chart = new Chart(newApp(), 'chart');
  expect(() => releaseNamespace(chart, { values: { broken: true } })).toThrow('no such value');
  expect(() => releaseNamespace(chart, { helmExecutable: 'no-helm' })).toThrow('`no-helm`, which is not on PATH');
});
