import * as path from 'node:path';
import { Cluster, FluxApp, GenericResource, GitRepository, Layer, Tenant, type LayerProps } from 'fluxcdk';
import { tempDir } from '../../support/files';
import { configMap, yaml } from '../../support/repository';
import { commitAll } from '../../support/run';
import { SHOP_URL } from '../../support/sources';
import { errorsOf, newCluster, rulesOf, specOf, synthesize } from '../../support/synth';

function addShop(cluster: Cluster, props: LayerProps = {}): Layer {
  const source = new GitRepository(cluster, 'shop', {
    metadata: { namespace: 'flux-system' },
    spec: { interval: '1m', url: SHOP_URL, ref: { branch: 'main' } },
  });
  return new Layer(cluster, 'shop', { source, ...props });
}

test('a layer with a source gets no folder, and others wait for what it provides', () => {
  const { app, cluster } = newCluster({ pathPrefix: 'fleet' });
  const shop = addShop(cluster, { path: './deploy/', provides: ['example.com'] });
  const carts = new Layer(cluster, 'carts');
  new GenericResource(carts, 'cart', {
    apiVersion: 'example.com/v1',
    kind: 'Cart',
    metadata: { namespace: 'default' },
  });
  expect(Object.keys(synthesize(app).tree).filter((file) => !/^(?:clusters|layers\/test\/carts)\//.test(file))).toEqual(
    ['.fluxcdk.json'],
  );
  expect(specOf(shop)).toMatchObject({
    path: './deploy',
    sourceRef: { kind: 'GitRepository', name: 'shop' },
    wait: true,
  });
  expect(specOf(carts).dependsOn).toEqual([{ name: 'shop' }]);
});

test('what such a layer would not apply is refused', () => {
  expect(() => addShop(newCluster().cluster, { namespace: 'shop' })).toThrow(
    'takes no `namespace`. Set spec.targetNamespace.',
  );
  const { app, cluster } = newCluster();
  new GenericResource(addShop(cluster), 'pages', { apiVersion: 'v1', kind: 'ConfigMap' });
  expect(() => app.preview()).toThrow(
    'is made in layer shop, which applies the files of its `source` and nothing else.',
  );
});

test('once committed, it may not leave the app unannounced', async () => {
  const root = tempDir();
  const first = newCluster({}, { root });
  addShop(first.cluster);
  synthesize(first.app);
  await commitAll(root);
  expect(rulesOf(errorsOf(newCluster({}, { root }).app))).toEqual(['layer-left']);
});

test("the setting lets synth check a tenant's files, and changes no byte", () => {
  const preview = (settings: string) => {
    const home = tempDir({
      'fleet/cdk8s.yaml': settings,
      'shop/all.yaml': yaml({ ...configMap('pages', {}, 'shop'), colour: 'red' }),
    });
    const cwd = jest.spyOn(process, 'cwd').mockReturnValue(path.join(home, 'fleet'));
    try {
      const app = new FluxApp({ root: path.join(home, 'fleet'), outdir: tempDir() });
      const cluster = new Cluster(app, 'prod', {
        lockdown: true,
        defaults: { layer: { serviceAccountName: 'kustomize-controller' } },
      });
      new Tenant(new Layer(cluster, 'tenants'), 'shop', { source: { url: SHOP_URL } });
      const { files, findings } = app.preview();
      return { files, findings: findings.map(({ rule, file }) => `${rule} ${path.relative(home, file ?? '')}`) };
    } finally {
      cwd.mockRestore();
    }
  };
  const [without, with_] = [preview('{}'), preview(yaml({ fluxcdk: { sources: { [SHOP_URL]: '../shop' } } }))];
  expect([without.findings, with_.findings]).toEqual([[], ['unknown-field shop/all.yaml']]);
  expect(with_.files).toEqual(without.files);
});
