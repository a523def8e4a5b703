import fc from 'fast-check';
import * as path from 'node:path';
import { Cluster, FluxApp, Layer, Namespace, Tenant, type ClusterProps, type LayerProps } from '../../../src';
import { lint } from '../../../src/commands/lint/lint';
import { ConfigMap } from '../../../imports/k8s';
import { tempDir, writeFiles } from '../../support/files';
import { randomApps, verdictsOn } from '../../support/random-app';
import { configMap, fluxObject, yaml } from '../../support/repository';
import { commitAll } from '../../support/run';
import { errorsOf, newApp, rulesOf, synthesize } from '../../support/synth';
import { withoutKustomize } from '../../support/tools';

function appOf(root: string, props: LayerProps = {}, clusterProps: ClusterProps = {}): FluxApp {
  const app = newApp({ root });
  const layer = new Layer(new Cluster(app, 'test', clusterProps), 'apps', { namespace: 'default', ...props });
  new ConfigMap(layer, 'web', { data: { a: '1' } });
  return app;
}

const patches = [{ target: { kind: 'ConfigMap' }, patch: '- { op: add, path: /data/b, value: "2" }' }];

test("synth's findings are those of lint on the written tree", async () => {
  let found = 0;
  const property = fc.asyncProperty(randomApps({ kustomize: false }), async (app) => {
    const { synth, lint } = await verdictsOn(app);
    found += synth.length;
    expect(synth).toEqual(lint);
  });
  await fc.assert(property, { seed: 14, numRuns: 20, endOnFailure: true });
  expect(found).toBeGreaterThan(20);
});

describe('without kustomize', () => {
  test('synth writes the tree, and lists what it did not check', () => {
    const app = appOf(tempDir(), { spec: { patches } });
    expect(withoutKustomize(() => app.preview())).toMatchObject({
      findings: [],
      notChecked: [{ cause: 'patches', missingTool: 'kustomize', layer: 'apps', file: expect.stringMatching(/\.ts$/) }],
    });
    expect(withoutKustomize(() => synthesize(app)).stderr).toMatch(/not checked.*kustomize[^]*layer apps/);
  });

  test.each<[string, LayerProps['spec'], Record<string, string>]>([
    ['images', { images: [{ name: 'web', newTag: '2' }] }, {}],
    ["bootstrap's overlay", {}, { 'clusters/test/flux-system/kustomization.yaml': JSON.stringify({ patches }) }],
  ])('%s cannot make a namespace, so a missing one stays an error', (_, spec, files) => {
    const app = appOf(tempDir(files), { namespace: 'nowhere', spec });
    expect(rulesOf(withoutKustomize(() => errorsOf(app)))).toEqual(['missing-namespace']);
  });

  test('an overlay that leaves the app is not taken to be harmless', async () => {
    const root = tempDir({
      'vendor/kustomization.yaml': 'resources: [a.yaml]\nnamePrefix: my-\n',
      'vendor/a.yaml': yaml(configMap('a')),
    });
    synthesize(appOf(root, { resources: ['../../../vendor'] }));
    await commitAll(root);
    expect(withoutKustomize(() => synthesize(appOf(root))).stderr).toMatch(/not checked[^]*may delete objects.*vendor/);
  });
});

describe('no error comes of', () => {
  test.each<[string, Record<string, string>]>([
    ['empty files', { 'gotk-components.yaml': '', 'gotk-sync.yaml': '' }],
    [
      "bootstrap's own pair",
      {
        'gotk-components.yaml': yaml({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'flux-system' } }),
        'gotk-sync.yaml': yaml(
          fluxObject('source.toolkit.fluxcd.io/v1', 'GitRepository', 'flux-system', {
            interval: '1m',
            url: 'ssh://git@example.com/fleet',
            ref: { branch: 'main' },
            secretRef: { name: 'flux-system' },
          }),
          fluxObject('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'flux-system', {
            interval: '10m',
            path: './clusters/test',
            prune: true,
            sourceRef: { kind: 'GitRepository', name: 'flux-system' },
          }),
        ),
      },
    ],
  ])('%s in flux-system', (_, files) => {
    const root = tempDir();
    writeFiles(`${root}/clusters/test/flux-system`, {
      ...files,
      'kustomization.yaml': JSON.stringify({ resources: Object.keys(files) }),
    });
    expect(synthesize(appOf(root)).stderr).toBe('');
  });

  test("a component that a test's temporary root lacks, though it is one in a repository", async () => {
    const spec = { components: ['../../../components/ha', '../../../../shared'] };
    const { findings, notChecked } = appOf(tempDir(), { spec }).preview();
    expect(findings).toEqual([]);
    expect(notChecked.filter(({ cause }) => cause === 'other-source')).toHaveLength(2);

    const root = tempDir({ 'README.md': '' });
    await commitAll(root);
    expect(rulesOf(errorsOf(appOf(root, { spec })))).toEqual(['build-failed', 'build-failed']);

    const inRepository = new FluxApp({ outdir: `${root}/tmp` });
    new Layer(new Cluster(inRepository, 'test'), 'apps', { spec });
    expect(inRepository.preview().findings).toEqual([]);
  });

  test('a source that is not the one of the entry, or a root that is copied into it', () => {
    const source = { kind: 'OCIRepository', name: 'fleet' } as const;
    const app = appOf(tempDir(), { namespace: 'nowhere' }, { source, pathPrefix: 'out/flux' });
    expect(rulesOf(errorsOf(app))).toEqual(['missing-namespace']);
  });

  test('a stale file of the entry, which synth is about to delete', () => {
    const root = tempDir();
    const move = (isInLayer: boolean) => {
      const app = newApp({ root });
      const cluster = new Cluster(app, 'test');
      const layer = new Layer(cluster, 'apps');
      new ConfigMap(isInLayer ? layer : cluster, 'web', { metadata: { namespace: 'default' } });
      return app;
    };
    synthesize(move(false));
    expect(synthesize(move(true)).tree).not.toHaveProperty(['clusters/test/manifests.yaml']);
  });
});

test("a hand-written file may provide what the app needs, and does not excuse the app's other faults", () => {
  const shop = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } };
  const root = tempDir({ 'clusters/test/shop.yaml': yaml(shop) });
  expect(appOf(root, { namespace: 'shop' }).preview().findings).toEqual([]);
  expect(rulesOf(errorsOf(appOf(root, { namespace: 'blog' })))).toEqual(['missing-namespace']);
});

test("dropping a base from above the project's folder warns of its objects", async () => {
  const top = tempDir({ 'vendor/a.yaml': yaml(configMap('queue')) });
  await commitAll(top);
  synthesize(appOf(`${top}/deploy`, { resources: ['../../../../vendor/a.yaml'] }));
  await commitAll(top);
  expect(synthesize(appOf(`${top}/deploy`)).stderr).toMatch(/warning +pruned[^]*queue/);
});

test("lockdown: true has to show in bootstrap's files, for synth and for lint", async () => {
  const root = tempDir();
  const app = () => {
    const made = newApp({ root });
    const defaults = { layer: { serviceAccountName: 'kustomize-controller' } };
    const layer = new Layer(new Cluster(made, 'test', { lockdown: true, defaults }), 'tenants');
    new Tenant(layer, 'team', { source: { url: 'https://example.com/team' } });
    return made;
  };
  synthesize(app());
  writeFiles(root, { 'clusters/test/flux-system/gotk-components.yaml': '' });
  expect(rulesOf(errorsOf(app()))).toEqual(['tenant-without-lockdown']);
  expect(rulesOf((await lint({ root })).findings)).toContain('tenant-without-lockdown');
});

test("lint knows the app's `sync`", async () => {
  const app = newApp();
  const cluster = new Cluster(app, 'test', { sync: { postBuild: { substitute: { NAME: 'shop' } } } });
  new Namespace(cluster, 'shop', { metadata: { name: '${NAME}' } });
  new ConfigMap(new Layer(cluster, 'apps', { namespace: 'shop' }), 'web');
  synthesize(app);
  expect((await lint({ root: path.resolve(app.root) })).findings).toEqual([]);
});
