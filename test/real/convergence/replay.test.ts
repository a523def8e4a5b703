import * as fs from 'node:fs';
import * as path from 'node:path';
import { Cluster, FluxApp, GenericResource, GitRepository, HelmApp, Layer, Namespace, waive } from 'fluxcdk';
import type { ClusterProps, HelmAppProps } from 'fluxcdk';
import type { Construct } from 'constructs';
import { startApiServer, type ApiServer } from '../../support/api-server';
import { PROJECT, tempDir } from '../../support/files';
import { bootstrap, documentsOf, replay } from '../../support/replay';

async function freshServer(): Promise<ApiServer> {
  const server = await startApiServer();
  await bootstrap(server).catch(async (error) => {
    await server.stop();
    throw error;
  });
  return server;
}

test.each(['staging', 'production'])('the platform example converges at the first try in %s', async (name) => {
  const crds = documentsOf(fs.readFileSync(path.join(PROJECT, 'examples/platform/crds/cluster-issuer.yaml'), 'utf8'));
  const server = await freshServer();
  try {
    const entry = `examples/platform/clusters/${name}`;
    expect(await replay(server, { root: PROJECT, entry, charts: { 'cert-manager': crds } })).toEqual({
      ready: ['flux-system', 'controllers', 'issuers', 'apps'],
      stuck: [],
      failures: [],
    });
  } finally {
    await server.stop();
  }
});

describe('synth and a real server agree', () => {
  let server: ApiServer;
  beforeAll(async () => void (server = await freshServer()));
  afterAll(() => server?.stop());

  // The cases share a server, which is fresh for each: each has an API group and a namespace of its own.
  let cases = 0;

  /** What a case builds with. `own` is the name of its namespace. */
  function kitFor(own: string) {
    const group = `${own}.example.com`;
    return {
      own,
      group,
      chart: (scope: Construct, props: Partial<HelmAppProps> = {}) =>
        new HelmApp(scope, own, {
          chart: 'oci://example.com/chart',
          version: '1.x',
          metadata: { namespace: 'default' },
          provides: [group],
          ...props,
        }),
      widget: (scope: Construct) =>
        new GenericResource(scope, 'w', {
          apiVersion: `${group}/v1`,
          kind: 'Widget',
          metadata: { namespace: 'default' },
        }),
      config: (scope: Construct, namespace?: string) =>
        new GenericResource(scope, own, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace } }),
    };
  }
  type Build = (cluster: Cluster, kit: ReturnType<typeof kitFor>) => unknown;

  async function play(build: Build, props?: ClusterProps) {
    const kit = kitFor(`case${cases++}`);
    const root = tempDir();
    const app = new FluxApp({ root, outdir: tempDir() });
    const cluster = new Cluster(app, 'test', props);
    build(cluster, kit);
    const { findings } = app.preview();
    // Synth writes nothing that has errors, so they are waived to get the tree that it refused.
    for (const { rule } of findings) waive(cluster, rule, 'to see it fail');
    app.synth();

    const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
    const crd = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `widgets.${kit.group}` },
      spec: { group: kit.group, scope: 'Namespaced', names: { kind: 'Widget', plural: 'widgets' }, versions },
    };
    const outcome = await replay(server, { root, entry: 'clusters/test', charts: { [kit.own]: [crd] } });
    const told = findings
      .filter(({ rule }) => rule !== 'unknown-kind')
      .map(({ severity, rule }) => `${severity} ${rule}`);
    return { ...outcome, told };
  }

  const creating = (own: string) => ({ targetNamespace: own, createNamespace: true });

  test.each<[string, string, RegExp | undefined, Build]>([
    [
      'a custom resource beside its chart',
      'crd-not-ready',
      /no matches for kind Widget/,
      (c, k) => {
        const layer = new Layer(c, 'a');
        return [k.chart(layer), k.widget(layer)];
      },
    ],
    [
      'a chart that comes after its custom resource',
      'crd-not-ready',
      /no matches for kind Widget/,
      (c, k) => [k.widget(new Layer(c, 'a')), k.chart(new Layer(c, 'b', { dependsOn: ['a'] }))],
    ],
    [
      'a custom resource without a CRD',
      'missing-crd',
      /no matches for kind Widget/,
      (c, k) => k.widget(new Layer(c, 'a')),
    ],
    [
      'a namespace that nothing creates',
      'missing-namespace',
      /namespaces "case\d+" not found/,
      (c, k) => k.config(new Layer(c, 'a'), k.own),
    ],
    [
      'a target namespace that nothing creates',
      'missing-namespace',
      /namespaces "case\d+" not found/,
      (c, k) => k.chart(new Layer(c, 'a'), { targetNamespace: k.own }),
    ],
    [
      'an object without a namespace',
      'namespace-not-set',
      /could not find the requested resource/,
      (c, k) => k.config(new Layer(c, 'a')),
    ],
    [
      'an object beside the release that creates its namespace',
      'namespace-not-ready',
      /namespaces "case\d+" not found/,
      (c, k) => {
        const layer = new Layer(c, 'a');
        return [k.chart(layer, creating(k.own)), k.config(layer, k.own)];
      },
    ],
    [
      'variables that the layer brings itself',
      'reference-not-ready',
      /ConfigMap case\d+ not found/,
      (c, k) =>
        k.config(
          new Layer(c, 'a', { spec: { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: k.own }] } } }),
          'flux-system',
        ),
    ],
    [
      'a source that the layer brings itself',
      'reference-not-ready',
      undefined,
      (c, k) => {
        const layer = new Layer(c, 'a', { spec: { sourceRef: { kind: 'GitRepository', name: k.own } } });
        return new GitRepository(layer, k.own, {
          metadata: { namespace: 'flux-system' },
          spec: { interval: '1m', url: 'https://example.com/r', ref: { branch: 'main' } },
        });
      },
    ],
    [
      'layers that depend on each other',
      'dependency-cycle',
      undefined,
      (c) => [new Layer(c, 'a', { dependsOn: ['b'] }), new Layer(c, 'b', { dependsOn: ['a'] })],
    ],
    [
      'a child that depends on its waiting parent',
      'dependency-cycle',
      undefined,
      (c) => new Layer(new Layer(c, 'a'), 'b', { dependsOn: ['a'] }),
    ],
    [
      'a dependency that does not exist',
      'dangling-reference',
      undefined,
      (c) => new Layer(c, 'a', { dependsOn: ['gone'] }),
    ],
  ])('%s never converges', async (_, rule, refusal, build) => {
    const { told, stuck, failures } = await play(build);
    expect(told).toEqual([`error ${rule}`]);
    expect(stuck).toContain('a');
    expect(failures).toEqual(refusal ? [expect.stringMatching(refusal)] : []);
  });

  test.each<[string, Build]>([
    ["a chart's CRD", (c, k) => [k.chart(new Layer(c, 'a')), k.widget(new Layer(c, 'b'))]],
    [
      "a chart's CRD from a layer that does not wait",
      (c, k) => [
        k.chart(new Layer(c, 'a', { spec: { wait: false } })),
        k.widget(new Layer(c, 'b', { dependsOn: ['a'] })),
      ],
    ],
    [
      "a chart's CRD from a nested layer",
      (c, k) => [
        k.chart(new Layer(new Layer(c, 'a', { spec: { wait: false } }), 'inner')),
        k.widget(new Layer(c, 'b', { dependsOn: ['a'] })),
      ],
    ],
    ['a Namespace', (c, k) => [new Namespace(new Layer(c, 'a'), k.own), k.config(new Layer(c, 'b'), k.own)]],
    [
      'a namespace that a release creates',
      (c, k) => [k.chart(new Layer(c, 'a'), creating(k.own)), k.config(new Layer(c, 'b'), k.own)],
    ],
  ])('%s is there at the first try with inference, and only after retries without', async (_, build) => {
    expect(await play(build)).toMatchObject({ told: [], stuck: [], failures: [] });
    expect(await play(build, { defaults: { inferDependencies: false } })).toMatchObject({
      told: ['warning converges-after-retries'],
      stuck: [],
      failures: [expect.stringMatching(/^b: .*(no matches for kind|not found)/)],
    });
  });
});
