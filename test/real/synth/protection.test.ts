import { Cluster, Layer, Namespace, SopsFile, Tenant, lint, retainAll } from 'fluxcdk';
import * as fs from 'node:fs';
import { PROJECT, tempDir, writeFiles } from '../../support/files';
import { gitRepository, layer, yaml } from '../../support/repository';
import { output } from '../../support/run';
import { documents, errorsOf, newApp, newCluster, rulesOf, synthesize } from '../../support/synth';

test("the manual's patch locks Flux down, and synth wants it for a Tenant", async () => {
  const components = await output('flux', [
    'install',
    '--export',
    '--components-extra=image-reflector-controller,image-automation-controller',
  ]);
  const folder = 'clusters/test/flux-system';
  const root = tempDir({
    [`${folder}/gotk-components.yaml`]: components,
    [`${folder}/gotk-sync.yaml`]: yaml(
      gitRepository('flux-system', { url: 'https://example.com/fleet' }),
      layer('flux-system', { path: './clusters/test' }),
    ),
    [`${folder}/kustomization.yaml`]: 'resources: [gotk-components.yaml, gotk-sync.yaml]\n',
  });
  const appOf = () => {
    const app = newApp({ root });
    const cluster = new Cluster(app, 'test', {
      lockdown: true,
      defaults: { layer: { serviceAccountName: 'kustomize-controller' } },
    });
    new Tenant(new Layer(cluster, 'tenants'), 'team', { source: { url: 'https://example.com/team' } });
    return app;
  };
  expect(rulesOf(errorsOf(appOf()))).toEqual(['tenant-without-lockdown']);

  const [, patch] = /```yaml\n([^]*?)```/.exec(fs.readFileSync(`${PROJECT}/docs/tenants.md`, 'utf8'))!;
  writeFiles(root, { [`${folder}/kustomization.yaml`]: patch! });
  expect(synthesize(appOf()).stderr).toBe('');
  const built = documents(await output('kustomize', ['build', `${root}/${folder}`]));
  const flags = built
    .filter(({ kind }) => kind === 'Deployment')
    .map(({ metadata, spec }) => [
      metadata.name,
      spec.template.spec.containers[0].args.filter((arg: string) => /^--(no-|default-)/.test(arg)),
    ]);
  const [refs, account] = ['--no-cross-namespace-refs=true', '--default-service-account=default'];
  expect(Object.fromEntries(flags)).toEqual({
    'source-controller': [],
    'kustomize-controller': [refs, account, '--no-remote-bases=true'],
    'helm-controller': [refs, account],
    'notification-controller': [refs],
    'image-reflector-controller': [refs],
    'image-automation-controller': [refs],
  });
  expect(built.find(({ kind }) => kind === 'Kustomization').spec.serviceAccountName).toBe('kustomize-controller');
  expect((await lint({ root })).findings).toEqual([]);
});

test("retainAll's patch annotates a SOPS Secret in `flux build`, and nothing else of it", async () => {
  const { app, cluster } = newCluster({ decryption: { secretRef: { name: 'sops-age' } } });
  const shop = new Namespace(new Layer(cluster, 'apps'), 'shop');
  new SopsFile(shop, 'database', { path: `${PROJECT}/examples/production/secrets/database.sops.yaml` });
  retainAll(shop);
  synthesize(app);
  const args = ['--path', './layers/test/apps', '--kustomization-file', 'clusters/test/layers.yaml', '--dry-run'];
  const built = documents(await output('flux', ['build', 'kustomization', 'apps', ...args], { cwd: app.root }));
  expect(built.find(({ kind }) => kind === 'Secret')).toMatchObject({
    apiVersion: 'v1',
    metadata: { name: 'database', namespace: 'shop', annotations: { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' } },
  });
});
