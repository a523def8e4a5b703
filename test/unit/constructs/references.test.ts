import { Chart, JsonPatch } from 'cdk8s';
import * as kplus from 'cdk8s-plus-34';
import * as fluxcdk from 'fluxcdk';
import {
  Alert,
  ArtifactGenerator,
  Cluster,
  GenericResource,
  GitRepository,
  HelmApp,
  HelmRelease,
  Layer,
  Namespace,
  Provider,
  Receiver,
  ref,
} from 'fluxcdk';
import { ConfigMap, ServiceAccount } from 'fluxcdk/k8s';
import { FLUX_KINDS } from '../../../src/flux/kinds';
import { referenceFields } from '../../../src/flux/reference-fields';
import { referencesOf } from '../../../src/flux/references';
import { manifestOf } from '../../../src/core/manifest';
import { NO_ORIGIN } from '../../../src/core/origin';
import { errorsOf, newApp, newLayer, specOf } from '../../support/synth';

const CHART = 'oci://example.com/chart';
const GIT = { spec: { url: 'https://example.com/a', interval: '1m' } };
const RELEASE = { interval: '10m', chartRef: { kind: 'OCIRepository', name: 'x' } } as const;

const cases = FLUX_KINDS.flatMap((kind) =>
  referenceFields(kind).flatMap((field) =>
    (field.targets.length > 0 ? field.targets : [{ group: 'apps', kind: 'Deployment' }]).map((target) => ({
      title: `${kind.kind} ${field.path.join('.')} to ${target.kind}`,
      ...{ kind, field, target },
    })),
  ),
);

test.each(cases)(
  '$title renders what the schema has, and what Flux resolves to that object',
  ({ kind, field, target }) => {
    const { layer } = newLayer();
    const crosses = ['lock', 'free', 'explicit'].includes(field.namespace);
    const namespace = target.kind === 'Namespace' ? undefined : crosses ? 'there' : 'here';
    const apiVersion = target.group ? `${target.group}/v9` : 'v1';
    const construct = new GenericResource(new Chart(layer, 'bare'), 'target', {
      apiVersion,
      kind: target.kind,
      metadata: { namespace },
    });
    const props: any = field.path.reduceRight<unknown>(
      (inner, step) => (step === '*' ? [inner] : { [step]: inner }),
      construct,
    );
    const Class = (fluxcdk as any)[kind.kind];
    const body = new Class(layer, 'user', { ...props, metadata: { namespace: 'here' } }).toJson();

    const found = referencesOf(manifestOf(body, NO_ORIGIN)).find(({ reference }) => reference === field);
    expect(found?.target).toEqual({ ...target, namespace, name: 'target' });
    const value = field.path.reduce((inner, step) => inner[step === '*' ? 0 : step], body);
    const schema = field.path.reduce(
      (inner, step) => (step === '*' ? inner?.items : inner?.properties[step]),
      Class.type.schema(),
    );
    if (field.shape === 'versioned') expect(value.apiVersion).toBe(apiVersion);
    // A field that only a newer Flux has is not in the bundled schema.
    if (!schema || field.shape === 'string') return;
    expect(Object.keys(schema.properties)).toEqual(expect.arrayContaining(Object.keys(value)));
    expect(Object.keys(value)).toEqual(expect.arrayContaining(schema.required));
  },
);

test('a reference has a namespace only when it differs, and ref() adds the other fields', () => {
  const { layer } = newLayer();
  const values = new ConfigMap(layer, 'values');
  const db = new HelmApp(new Namespace(layer, 'data'), 'db', { chart: CHART });
  const cache = new HelmApp(layer, 'cache', { chart: CHART });
  const spec = {
    ...RELEASE,
    dependsOn: [db, cache.release],
    valuesFrom: [values, ref(values, { valuesKey: 'b.yaml' })],
  };
  expect(new HelmRelease(layer, 'web', { spec }).toJson().spec).toMatchObject({
    dependsOn: [{ name: 'db', namespace: 'data' }, { name: 'cache' }],
    valuesFrom: [
      { kind: 'ConfigMap', name: 'values' },
      { kind: 'ConfigMap', name: 'values', valuesKey: 'b.yaml' },
    ],
  });
  const generator = new ArtifactGenerator(layer, 'g', { spec: { sources: [ref(cache)], artifacts: [] } });
  expect(generator.toJson().spec).toEqual({
    sources: [{ alias: 'cache', kind: 'OCIRepository', name: 'cache' }],
    artifacts: [],
  });
});

test('ref() admits a foreign construct, and checks its kind at synth', () => {
  const { app, layer } = newLayer();
  const secret = new kplus.Secret(layer, 'token', { metadata: { name: 'token' } });
  expect(new Provider(layer, 'a', { spec: { type: 'slack', secretRef: ref(secret) } }).toJson().spec).toMatchObject({
    secretRef: { name: 'token' },
  });
  new Alert(layer, 'b', { spec: { providerRef: ref(secret), eventSources: [layer] } });
  const message = expect.stringMatching(/takes Provider.notification.toolkit.fluxcd.io, not Secret flux-system\/token/);
  expect(errorsOf(app)).toMatchObject([{ rule: 'invalid-reference', field: 'spec.providerRef', message }]);
});

test('a reference that Flux cannot follow is one error', () => {
  const { app, layer } = newLayer();
  const far = new GitRepository(new Layer(new Cluster(app, 'other'), 'a', { namespace: 'flux-system' }), 'far', GIT);
  const near = new ConfigMap(new Namespace(layer, 'shop'), 'near');
  new HelmApp(layer, 'a', { chart: { git: far, path: './chart' } });
  new HelmApp(layer, 'b', { chart: CHART, valuesFrom: [near] });
  new HelmApp(layer, 'c', { chart: CHART, values: { name: near } });
  expect(errorsOf(app).map(({ field, message }) => `${field}: ${message}`)).toEqual([
    expect.stringMatching(/^spec.chart.spec.sourceRef: .* is in cluster other/),
    expect.stringMatching(/^spec.valuesFrom\[0\]: ConfigMap shop\/near is out of reach/),
    expect.stringMatching(/^spec.values.name: This field takes no construct/),
  ]);
});

test('outside a cluster, references are rendered but not checked', () => {
  const app = newApp();
  const account = new ServiceAccount(new Chart(app, 'a', { namespace: 'a' }), 'account');
  new HelmRelease(new Chart(app, 'b', { namespace: 'b' }), 'x', { spec: { ...RELEASE, serviceAccountName: account } });
  expect(app.synthYaml()).toContain('serviceAccountName: account\n');
});

test('a reference uses the identity that the target has in the cluster', () => {
  const { cluster, layer } = newLayer();
  const moved = new Layer(cluster, 'moved', {
    spec: { targetNamespace: new Namespace(layer, 'shop'), namePrefix: 'x-' },
  });
  const source = new GitRepository(moved, 'repo', GIT);
  source.addJsonPatch(JsonPatch.replace('/metadata/name', 'patched'));
  const receiver = new Receiver(layer, 'r', {
    spec: { type: 'generic', secretRef: { name: 's' }, resources: [source] },
  });
  expect((receiver.toJson().spec as any).resources).toEqual([
    { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'GitRepository', name: 'x-patched', namespace: 'shop' },
  ]);
  expect(specOf(moved)).toMatchObject({ targetNamespace: 'shop', dependsOn: [{ name: 'main' }] });
});
