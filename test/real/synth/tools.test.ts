import { Cluster, FilesConfigMap, Layer, Namespace, SopsFile, Tenant, literal, variables } from 'fluxcdk';
import { ConfigMap, Service } from 'fluxcdk/k8s';
import * as fs from 'node:fs';
import { PROJECT, readFiles, tempDir } from '../../support/files';
import { FROM_SOURCE, newProject } from '../../support/project';
import { fluxcdk, output } from '../../support/run';
import { documents, newApp, newLayer, synthesize } from '../../support/synth';

test('the copy of a SOPS file still decrypts, MAC and all', async () => {
  const folder = tempDir({
    'secret.yaml':
      '# A comment\nkind: Secret\napiVersion: v1\nmetadata:\n  name: db\n  namespace: shop\nstringData:\n  z: "007"\n  a: hunter2\n',
  });
  await output('age-keygen', ['-o', `${folder}/key`]);
  const recipient = (await output('age-keygen', ['-y', `${folder}/key`])).trim();
  const path = `${folder}/secret.yaml`;
  await output('sops', ['encrypt', '--age', recipient, '--encrypted-regex', '^(data|stringData)$', '--in-place', path]);

  const { app, layer } = newLayer({ decryption: { secretRef: { name: 'sops-age' } } });
  new SopsFile(new Namespace(layer, 'shop'), 'db', { path });
  expect(JSON.stringify(synthesize(app))).not.toContain('hunter2');
  const copy = `${app.root}/layers/test/main/shop_db.sops.yaml`;
  const plain = await output('sops', ['decrypt', copy], { env: { SOPS_AGE_KEY_FILE: `${folder}/key` } });
  expect(documents(plain)[0].stringData).toEqual({ z: '007', a: 'hunter2' });
});

test.each([
  [['--with-namespace=team'], {}],
  [
    ['--with-namespace=a', '--with-namespace=b', '--cluster-role=edit', '--with-service-account=robot'],
    { namespaces: ['a', 'b'], clusterRole: 'edit', serviceAccountName: 'robot' },
  ],
])('a Tenant equals `flux create tenant` with %j', async (flags, props) => {
  const expected = documents(await output('flux', ['create', 'tenant', 'team', ...flags, '--export']));
  const { layer } = newLayer();
  new Tenant(layer, 'team', props);
  expect(layer.toJson()).toHaveLength(expected.length);
  expect(layer.toJson()).toEqual(expect.arrayContaining(expected));
});

test('variables, literals and files come out of `flux build` as the program has them', async () => {
  const app = newApp();
  const cluster = new Cluster(app, 'test');
  const layer = new Layer(cluster, 'main', { namespace: 'default' });
  const texts = { ID: '007', VERSION: '1.10', FLAG: 'on', EMPTY: '', WILD: '*.example.com', MAP: 'a: b', CUT: 'a #b' };
  const script = 'echo ${ID} $$ ${a.b} ${{ x }} $1\n';
  new ConfigMap(layer, 'a', { data: { ...variables(cluster, texts), script: literal(script) } });
  new FilesConfigMap(layer, 'b', { files: [tempDir({ script })] });
  new Service(layer, 'c', { spec: { ports: [{ port: variables(cluster, { PORT: 80 }).PORT }] } });
  const stream = documents(synthesize(app).output['test.k8s.yaml']);

  const args = [
    '--path',
    'layers/test/main',
    '--kustomization-file',
    'clusters/test/layers.yaml',
    '--dry-run',
    '--strict-substitute',
  ];
  const built = documents(await output('flux', ['build', 'kustomization', 'main', ...args], { cwd: app.root }));
  const contents = (objects: any[]) => objects.slice(0, 3).map(({ data, spec }) => data ?? spec);
  expect(contents(built)).toEqual([{ ...texts, script }, { script }, { ports: [{ port: 80 }] }]);
  expect(contents(stream)).toEqual(contents(built));
});

test('a file that kustomize has rewritten, as image automation does, is no drift', async () => {
  const top = tempDir({ '.git/HEAD': '', 'cdk8s.yaml': 'app: node -r tsx/cjs examples/production/main.ts\n' });
  fs.cpSync(`${PROJECT}/examples/production`, `${top}/examples/production`, { recursive: true });
  fs.symlinkSync(`${PROJECT}/node_modules`, `${top}/node_modules`);
  const file = `${top}/examples/production/layers/production/shop/manifests.yaml`;
  const ours = fs.readFileSync(file, 'utf8');
  // `cfg cat` goes through the same YAML library as Flux's updater, and keeps the comments as that does.
  const rewritten = await output('kustomize', ['cfg', 'cat'], {
    input: ours.replace('podinfo:6.9.0', 'podinfo:6.9.4'),
  });
  expect(rewritten.replace('6.9.4', '6.9.0')).not.toBe(ours);
  fs.writeFileSync(file, rewritten);

  const synth = (...args: string[]) => fluxcdk(['synth', ...args], { cwd: top });
  expect((await synth('--check')).status).toBe(0);
  await synth('--reset-images');
  expect(fs.readFileSync(file, 'utf8')).toBe(ours);
});

test("cdk8s's validation plugins see the objects and their constructs", async () => {
  const plugin = `exports.Plugin = class { async validate(context) {
    context.report.addViolation({ ruleName: 'seen', recommendation: 'none', fix: 'none',
      violatingResources: [{ resourceName: 'settings', locations: [], manifestPath: context.manifests[0] }] });
    context.report.submit('success');
  } };`;
  const project = newProject(
    `import { Cluster, FluxApp, Layer } from 'fluxcdk'; import { ConfigMap } from 'fluxcdk/k8s';
     const app = new FluxApp();
     new ConfigMap(new Layer(new Cluster(app, 'test'), 'apps', { namespace: 'default' }), 'settings');
     app.synth();`,
    {
      'checker/index.js': plugin,
      'checker/package.json': '{ "name": "checker", "version": "1.0.0" }',
      'cdk8s.yaml':
        'app: node -r tsx/cjs main.ts\nvalidations:\n  - { package: ./checker, version: 1.0.0, class: Plugin }\n',
    },
  );
  const args = ['synth', '--plugins-dir', `${project}/plugins`, '--validation-reports-output-file', 'report.json'];
  await output(`${PROJECT}/node_modules/.bin/cdk8s`, args, { cwd: project, env: FROM_SOURCE });
  expect(JSON.parse(readFiles(project)['report.json']!).reports[0].violations[0].violatingConstructs).toMatchObject([
    { constructPath: 'test/apps/ConfigMap:settings', manifestPath: 'dist/test.k8s.yaml' },
  ]);
});
