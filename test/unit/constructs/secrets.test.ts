import { Chart, JsonPatch } from 'cdk8s';
import { HelmApp, Layer, Namespace, SopsFile, Tenant, YamlFile, ref, waive } from 'fluxcdk';
import { ClusterRole, Secret } from 'fluxcdk/k8s';
import * as fs from 'node:fs';
import { PROJECT, tempDir } from '../../support/files';
import { errorsOf, newApp, newCluster, newLayer, rulesOf, specOf, synthesize } from '../../support/synth';

const path = `${PROJECT}/examples/production/secrets/database.sops.yaml`;
const decryption = { secretRef: { name: 'sops-age' } };

test('a SopsFile is copied byte for byte, can be referred to, and only its layer decrypts', () => {
  const { app, cluster } = newCluster({ decryption, existing: { namespaces: ['shop'] } });
  const secrets = new Layer(cluster, 'secrets', { namespace: 'other', labels: { not: 'added' } });
  const apps = new Layer(cluster, 'apps', { namespace: 'shop' });
  const file = new SopsFile(secrets, 'database', { path });
  const { release } = new HelmApp(apps, 'web', {
    chart: 'oci://example.com/web',
    version: '1.x',
    valuesFrom: [ref(file, { valuesKey: 'password', targetPath: 'p' })],
  });
  const { tree, stderr } = synthesize(app);
  expect(tree['layers/test/secrets/shop_database.sops.yaml']).toBe(fs.readFileSync(path, 'utf8'));
  expect(release.toJson().spec).toMatchObject({ valuesFrom: [{ kind: 'Secret', name: 'database' }] });
  expect(specOf(secrets).decryption).toEqual({ provider: 'sops', ...decryption });
  expect(specOf(apps)).toMatchObject({ dependsOn: [{ name: 'secrets' }] });
  expect(specOf(apps).decryption).toBeUndefined();
  expect(stderr).toBe('');
});

test('ciphertext in a layer that cannot decrypt is an error that names the file and the layer', () => {
  const { app, layer } = newLayer();
  new SopsFile(new Namespace(layer, 'shop'), 'database', { path });
  expect(errorsOf(app)).toMatchObject([{ layer: 'main', file: 'examples/production/secrets/database.sops.yaml' }]);
});

test('whatever would break or expose a file is refused', () => {
  const { layer } = newLayer({ decryption, existing: { namespaces: ['shop'] } });
  const plain = `${tempDir({ 'a.yaml': 'apiVersion: v1\nkind: Secret\nmetadata: { name: a }\n' })}/a.yaml`;
  expect(() => new SopsFile(layer, 'a', { path: plain })).toThrow('is not encrypted');
  expect(() => new SopsFile(layer, 'b', { path: 'nope.yaml' })).toThrow('nope.yaml cannot be read');
  expect(() => new SopsFile(new Chart(newApp(), 'c'), 'c', { path })).toThrow('inside a Layer');
  expect(() => new YamlFile(layer, 'd', { path })).toThrow('Use a SopsFile');
});

test('changing the objects of a SopsFile is an error, since the copy would not have the change', () => {
  const { app, layer } = newLayer({ decryption, existing: { namespaces: ['shop'] } });
  new SopsFile(layer, 'a', { path }).apiObjects[0]!.addJsonPatch(JsonPatch.add('/type', 'Opaque'));
  expect(rulesOf(errorsOf(app))).toEqual(['unwritable-value']);
});

test('a Secret with plain data is refused without its value, unless it is waived', () => {
  const { app, layer } = newLayer();
  const secret = new Secret(layer, 'a', { stringData: { password: 'hunter2' } });
  const errors = errorsOf(app);
  expect(rulesOf(errors)).toEqual(['plain-secret']);
  expect(JSON.stringify(errors)).not.toContain('hunter2');
  waive(secret, 'plain-secret', 'It is a test fixture.');
  expect(synthesize(app).tree['layers/test/main/manifests.yaml']).toContain('hunter2');
});

describe('a Tenant', () => {
  const lockdown = { lockdown: true, defaults: { layer: { serviceAccountName: 'kustomize-controller' } } };

  test("syncs its repository under its own account, with none of the platform's", () => {
    const { app, layer } = newLayer(lockdown);
    const tenant = new Tenant(layer, 'team', {
      namespaces: ['a', 'b'],
      source: { url: 'https://example.com/team' },
      path: './deploy',
    });
    expect(tenant.source?.toJson()).toMatchObject({ metadata: { namespace: 'a' }, spec: { ref: { branch: 'main' } } });
    expect(tenant.kustomization?.toJson().spec).toEqual({
      ...{ sourceRef: { kind: 'GitRepository', name: 'team' }, path: './deploy', serviceAccountName: 'team' },
      ...{ interval: '10m', retryInterval: '30s', timeout: '5m', prune: true },
    });
    expect(app.preview().findings).toEqual([]);
  });

  test('cannot make cluster-scoped objects or reach into another namespace under lockdown', () => {
    const { app, layer } = newLayer(lockdown);
    const { serviceAccount } = new Tenant(layer, 'team');
    new ClusterRole(
      new Layer(layer, 'own', { metadata: { namespace: 'team' }, spec: { serviceAccountName: serviceAccount } }),
      'x',
    );
    expect(rulesOf(errorsOf(app)).sort()).toEqual(['cross-namespace-reference', 'tenant-scope']);
  });
});

test('a file that was encrypted whole is refused with the flag that it needs', () => {
  const whole = fs.readFileSync(path, 'utf8').replace('name: database', 'name: ENC[AES256_GCM,data:AA==,type:str]');
  const file = `${tempDir({ 'a.yaml': whole })}/a.yaml`;
  expect(() => new SopsFile(newLayer().layer, 'a', { path: file })).toThrow('--encrypted-regex');
});
