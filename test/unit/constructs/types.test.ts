import * as fs from 'node:fs';
import { typeErrors } from '../../support/compile';
import { PROJECT, tempDir } from '../../support/files';

const PROGRAM = `
import { ApiObject } from 'cdk8s';
import { Cluster, FluxApp, HelmApp, HelmRelease, Layer, Namespace, OCIRepository, ref, variables, variablesFrom } from 'fluxcdk';
import type { ChartDefinition } from 'fluxcdk/resource';
import { ConfigMap } from 'fluxcdk/k8s';

const cluster = new Cluster(new FluxApp(), 'a');
const layer = new Layer(cluster, 'a');
const map = new ConfigMap(layer, 'a');
const foreign = new ApiObject(layer, 'b', { apiVersion: 'v1', kind: 'Secret' });
const source = new OCIRepository(layer, 'a', { spec: { url: '', interval: '' } });
const app = new HelmApp(layer, 'a', { chart: source, targetNamespace: new Namespace(layer, 'a'), values: { any: null } });

new Layer(cluster, 'b', { dependsOn: [layer, app, foreign, 'a'], spec: { sourceRef: source, healthChecks: [app, ref(foreign)] } });
new HelmApp(layer, 'b', { chart: '', dependsOn: [app], valuesFrom: [map, ref(foreign), ref(map, { optional: true })] });
new HelmApp(layer, 'c', { chart: '', spec: { install: { crds: 'Skip' } }, source: { secretRef: ref(foreign) } });
// @ts-expect-error a ConfigMap is no source
new HelmRelease(layer, 'b', { spec: { interval: '', chartRef: map } });
// @ts-expect-error a foreign construct needs ref()
new HelmApp(layer, 'b', { chart: '', valuesFrom: [foreign] });
// @ts-expect-error a release cannot depend on a layer
new HelmApp(layer, 'b', { chart: '', dependsOn: [layer] });
// @ts-expect-error no such field
new HelmApp(layer, 'b', { chart: '', valuesFrom: [ref(map, { valueKey: '' })] });
// @ts-expect-error a ConfigMap is no chart
new HelmApp(layer, 'b', { chart: map });
// @ts-expect-error synth sets the path
new Layer(cluster, 'b', { spec: { path: '' } });

declare const chart: ChartDefinition<{ replicas?: number }>;
new HelmApp(layer, 'b', { chart, values: { replicas: variables(cluster, { N: 2 }).N } });
// @ts-expect-error the chart has no such value
new HelmApp(layer, 'b', { chart, values: { replica: 2 } });
// @ts-expect-error a string is no number
new HelmApp(layer, 'b', { chart, values: { replicas: variablesFrom(cluster, map, { N: String }).N } });

const unknown: unknown = source;
if (unknown instanceof OCIRepository) new HelmApp(layer, 'b', { chart: unknown });
`;

test('the examples compile under strict, and a construct of the wrong kind does not', () => {
  const folder = tempDir({ 'program.ts': PROGRAM });
  fs.cpSync(`${PROJECT}/examples`, `${folder}/examples`, { recursive: true });
  expect(typeErrors(folder)).toEqual([]);
});
