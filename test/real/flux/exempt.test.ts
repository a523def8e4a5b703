import { GenericResource, Layer, SopsFile, variables } from 'fluxcdk';
import { parse, stringify } from 'yaml';
import { tempDir, writeFiles } from '../../support/files';
import { run } from '../../support/run';
import { documents, newCluster, synthesize } from '../../support/synth';

const PASSWORD = 'pa$$w${x}rd';

test('an exempted file still verifies, and its objects decrypt after the build with their values whole', async () => {
  const folder = tempDir({
    'secrets.yaml': [
      { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db.main' }, stringData: { a: PASSWORD } },
      { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: '007', namespace: 'other' }, data: { a: PASSWORD } },
    ]
      .map((object) => stringify(object))
      .join('---\n'),
  });
  await run('age-keygen', ['-o', `${folder}/key`]);
  const recipient = (await run('age-keygen', ['-y', `${folder}/key`])).stdout.trim();
  const path = `${folder}/secrets.yaml`;
  await run('sops', ['encrypt', '--age', recipient, '--encrypted-regex', '^(data|stringData)$', '-i', path]);
  const decrypt = (...args: string[]) =>
    run('sops', ['decrypt', ...args], { env: { SOPS_AGE_KEY_FILE: `${folder}/key` } });

  const { app, cluster } = newCluster({ decryption: { secretRef: { name: 'key' } } });
  const layer = new Layer(cluster, 'apps', { spec: { targetNamespace: 'default', namePrefix: 'p-' } });
  new SopsFile(layer, 'db', { path });
  new GenericResource(layer, 'site', { apiVersion: 'v1', kind: 'ConfigMap', data: variables(cluster, { x: 'y' }) });
  synthesize(app);
  const built = `${app.root}/layers/test/apps`;
  expect((await decrypt(`${built}/db.sops.yaml`)).status).toBe(0);

  const where = ['--path', built, '--kustomization-file', `${app.root}/clusters/test/layers.yaml`];
  const objects = documents((await run('flux', ['build', 'kustomization', 'apps', ...where, '--dry-run'])).stdout);
  const exempt = objects.filter(({ metadata }) => metadata.annotations?.['kustomize.toolkit.fluxcd.io/substitute']);
  expect(exempt.map(({ metadata }) => String(metadata.name)).sort()).toEqual(['p-007', 'p-db.main']);

  // `flux build` masks a Secret. The controller decrypts each built object without checking its MAC.
  writeFiles(folder, { 'built.json': JSON.stringify(exempt.find(({ kind }) => kind === 'ConfigMap')) });
  expect(parse((await decrypt('--ignore-mac', `${folder}/built.json`)).stdout).data).toEqual({ a: PASSWORD });
});
