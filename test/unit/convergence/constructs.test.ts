import { Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import fc from 'fast-check';
import { Cluster, FluxApp, GenericResource, HelmApp, HelmRelease, Layer, Namespace, SynthError } from 'fluxcdk';
import type { HelmAppProps } from 'fluxcdk';
import { parseAllDocuments } from 'yaml';
import { readFiles, tempDir } from '../../support/files';
import { brief, type Item } from './fleets';
import { converges, failuresOf, keyOf, keyOfObject, play, stepsOf, type PlainLayer, type World } from './oracle';
import { randomFleet } from './random-fleet';

function setUp() {
  const root = tempDir();
  const app = new FluxApp({ root, outdir: tempDir() });
  return { root, app, cluster: new Cluster(app, 'test') };
}

const errorsOf = (app: FluxApp) => app.preview().findings.filter(({ severity }) => severity === 'error');
const documentsOf = (text = ''): any[] => parseAllDocuments(text).flatMap((each) => each.toJS() ?? []);
const helm = (scope: Construct, id: string, props: Partial<HelmAppProps> = {}) =>
  new HelmApp(scope, id, { chart: 'oci://example.com/charts/app', version: '1.x', ...props });
const configMap = (scope: Construct, id: string) =>
  new GenericResource(scope, id, { apiVersion: 'v1', kind: 'ConfigMap' });
const issuer = (scope: Construct) =>
  new GenericResource(scope, 'main', { apiVersion: 'cert-manager.io/v1', kind: 'ClusterIssuer' });

function definition(scope: Construct, kind: string, kindScope: string) {
  const plural = `${kind.toLowerCase()}s`;
  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
  return new GenericResource(scope, `${plural}.example.com`, {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    spec: { group: 'example.com', scope: kindScope, names: { kind, plural }, versions },
  });
}

describe('namespaces', () => {
  test('an object without one, in a layer without a targetNamespace, stops synth', () => {
    const { app, cluster, root } = setUp();
    configMap(new Layer(cluster, 'apps'), 'web');
    configMap(new Layer(cluster, 'placed', { spec: { targetNamespace: 'default' } }), 'fine');
    expect(brief(errorsOf(app))).toEqual(['error namespace-not-set web']);
    expect(() => app.synth()).toThrow(SynthError);
    expect(readFiles(root)).toEqual({});
  });

  test("cluster-scoped kinds get none from their chart, and a custom resource's scope comes from its CRD", () => {
    const { app, cluster } = setUp();
    const chart = new Chart(new Layer(cluster, 'apps'), 'shop', { namespace: 'shop' });
    new GenericResource(chart, 'reader', { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole' });
    new GenericResource(chart, 'wide', { apiVersion: 'example.com/v1', kind: 'Region' });
    definition(chart, 'Region', 'Cluster');
    const objects = documentsOf(app.preview().files['layers/test/apps/manifests.yaml']);
    expect(objects.map(({ metadata }) => metadata.namespace)).toEqual([undefined, undefined, undefined]);
    expect(errorsOf(app)).toEqual([]);
  });

  test('a missing target namespace is offered both fixes', () => {
    const { app, cluster } = setUp();
    helm(new Namespace(new Layer(cluster, 'apps'), 'ops'), 'api', { targetNamespace: 'shop' });
    const hint = expect.stringMatching(
      /Declare the Namespace shop, which can carry labels, or set install.createNamespace/,
    );
    expect(errorsOf(app)).toMatchObject([{ rule: 'missing-namespace', field: 'spec.targetNamespace', hint }]);
  });

  test.each([{}, { targetNamespace: 'shop' }])(
    "createNamespace does not make a release's own namespace (%j)",
    (props) => {
      const { app, cluster } = setUp();
      helm(new Layer(cluster, 'apps'), 'api', { metadata: { namespace: 'shop' }, createNamespace: true, ...props });
      expect(errorsOf(app)).toMatchObject([{ message: expect.stringContaining('own namespace must exist first') }]);
    },
  );

  test('a targetNamespace that would rename a Namespace is an error', () => {
    const { app, cluster } = setUp();
    new Namespace(new Layer(cluster, 'apps', { spec: { targetNamespace: 'shop' } }), 'ops');
    expect(errorsOf(app).map(({ rule }) => rule)).toEqual(['renamed-namespace']);
  });
});

describe('CRDs before their users', () => {
  test('a custom resource beside its chart is told to move', () => {
    const { app, cluster } = setUp();
    const layer = new Layer(cluster, 'controllers');
    helm(new Namespace(layer, 'cert-manager'), 'cert-manager', { provides: ['cert-manager.io'] });
    issuer(layer);
    expect(errorsOf(app)).toMatchObject([
      {
        rule: 'crd-not-ready',
        object: { kind: 'ClusterIssuer' },
        hint: 'Move it to another Layer; dependsOn is added for you.',
      },
    ]);
  });

  test('in a layer of its own it waits for the chart, whose layer is listed first', () => {
    const { app, cluster } = setUp();
    issuer(new Layer(cluster, 'a'));
    helm(new Namespace(new Layer(cluster, 'z'), 'cert-manager'), 'cert-manager', { provides: ['cert-manager.io'] });
    const layers = documentsOf(app.preview().files['clusters/test/layers.yaml']);
    expect(layers.map(({ metadata, spec }) => [metadata.name, spec.dependsOn])).toEqual([
      ['z', undefined],
      ['a', [{ name: 'z' }]],
    ]);
  });

  test('a Namespace, a CRD and its custom resource may share a layer', () => {
    const { app, cluster } = setUp();
    const layer = new Layer(cluster, 'all');
    new GenericResource(new Namespace(layer, 'shop'), 'w', { apiVersion: 'example.com/v1', kind: 'Widget' });
    definition(layer, 'Widget', 'Namespaced');
    const { findings, files } = app.preview();
    const kinds = documentsOf(files['layers/test/all/manifests.yaml']).map(({ kind }) => kind);
    expect(kinds).toEqual(['Namespace', 'CustomResourceDefinition', 'Widget']);
    expect(findings).toEqual([]);
  });
});

describe('dependencies', () => {
  test('a cycle is printed', () => {
    const { app, cluster } = setUp();
    const a = new Layer(cluster, 'a');
    a.addDependency(new Layer(cluster, 'b', { dependsOn: [a] }));
    expect(errorsOf(app)).toMatchObject([{ rule: 'dependency-cycle', message: expect.stringContaining('a → b → a') }]);
  });

  test('a reference by construct follows a rename, and a string is left dangling', () => {
    const { app, cluster } = setUp();
    const db = new Layer(cluster, 'db', { name: 'database' });
    new Layer(cluster, 'by-construct', { dependsOn: [db] });
    new Layer(cluster, 'by-name', { dependsOn: ['db'] });
    expect(brief(errorsOf(app))).toEqual(['error dangling-reference by-name']);
  });

  test('a release that is declared after its neighbour gets a dependsOn', () => {
    const { app, cluster } = setUp();
    const shop = new Namespace(new Layer(cluster, 'apps'), 'shop');
    helm(shop, 'api').node.addDependency(helm(shop, 'db'));
    const objects = documentsOf(app.preview().files['layers/test/apps/manifests.yaml']);
    const releases = objects.filter(({ kind }) => kind === 'HelmRelease');
    expect(releases.map(({ spec }) => spec.dependsOn)).toEqual([undefined, [{ name: 'db' }]]);
  });
});

test('synth of a random fleet writes a tree that works in every order, or names a cause that is real', () => {
  const declare = (scope: Construct, items: readonly Item[], charts: World['charts']): void => {
    for (const { id, body, holds, provides = [] } of items) {
      const props = { metadata: body.metadata, spec: body.spec } as any;
      const groups = provides.map(({ group }) => group);
      charts.set(keyOfObject(body), groups);
      if (holds) declare(new Layer(scope, id.name, { spec: props.spec }), holds, charts);
      else if (id.kind === 'HelmRelease') new HelmRelease(scope, id.name, { ...props, provides: groups });
      else new GenericResource(scope, id.name, body as any);
    }
  };
  const root = tempDir();
  const verdicts = new Set<string>();

  const property = fc.property(randomFleet, (items) => {
    const app = new FluxApp({ root, outdir: root });
    const world: World = { layers: [], charts: new Map() };
    declare(new Cluster(app, 'test', { existing: { apiGroups: ['external-secrets.io'] } }), items, world.charts);
    const { findings, files } = app.preview();

    const read = (name: string, spec: any): PlainLayer => {
      const paths = Object.keys(files).filter((each) => each.startsWith(`${spec.path.slice(2)}/`));
      const objects = paths
        .filter((each) => !each.endsWith('/kustomization.yaml'))
        .flatMap((each) => documentsOf(files[each]));
      return { name, spec, objects };
    };
    world.layers.push(
      read('flux-system', { path: './clusters/test', sourceRef: { kind: 'GitRepository', name: 'flux-system' } }),
    );
    for (const { objects } of world.layers) {
      for (const { kind, metadata, spec } of objects)
        if (kind === 'Kustomization') world.layers.push(read(metadata.name, spec));
    }

    const outcome = play(world, stepsOf(world));
    const errors = findings.filter(({ severity }) => severity === 'error');
    const retries = findings.some(({ rule }) => rule === 'converges-after-retries');
    expect(brief(errors).length === 0 ? 'converges' : brief(errors)).toEqual(
      converges(world, outcome) ? 'converges' : expect.any(Array),
    );
    for (const { object } of errors)
      expect(outcome.working).not.toContain(keyOf(object!.kind, object!.namespace, object!.name));
    if (errors.length === 0 && !retries) expect(failuresOf(world)).toEqual([]);
    verdicts.add(errors.length > 0 ? 'error' : retries ? 'retries' : 'clean');
  });
  fc.assert(property, { seed: 4, numRuns: process.env.FLUXCDK_FULL ? 1000 : 60 });
  expect(verdicts).toEqual(new Set(['clean', 'retries', 'error']));
});
