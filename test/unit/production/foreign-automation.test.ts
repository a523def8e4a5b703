import { Cluster, HelmApp, ImagePolicy, ImageRepository, ImageUpdateAutomation, Layer, lint } from 'fluxcdk';
import { tempDir } from '../../support/files';
import { fluxObject, gitRepository, layer, yaml } from '../../support/repository';
import { newApp } from '../../support/synth';

const git = { commit: { author: { email: 'flux@example.com' } }, push: { branch: 'main' } };
const sourceRef = { kind: 'GitRepository', name: 'flux-system' } as const;

function findingsOf(
  pathOf: (cluster: string) => string | undefined,
  policyOf: (cluster: string) => string = () => 'web',
  pathPrefix = '.',
) {
  const app = newApp();
  for (const name of ['dev', 'dev-eu']) {
    const apps = new Layer(new Cluster(app, name, { pathPrefix }), 'apps', { namespace: 'flux-system' });
    const imageRepositoryRef = new ImageRepository(apps, 'web', { spec: { image: 'example.com/web', interval: '1m' } });
    const policy = new ImagePolicy(apps, policyOf(name), {
      spec: { imageRepositoryRef, policy: { semver: { range: '1.x' } } },
    });
    const path = pathOf(name);
    new ImageUpdateAutomation(apps, 'all', {
      spec: { interval: '1m', sourceRef, git, ...(path && { update: { path } }) },
    });
    new HelmApp(apps, 'web', {
      chart: 'oci://example.com/chart',
      version: '1.0.0',
      values: { tag: policy.tag('1.0.0') },
    });
  }
  return app.preview().findings.map(({ severity, rule, hint }) => `${severity} ${rule} ${hint}`);
}

test("an automation that reaches another cluster's marker is an error that gives the path", () => {
  const expected = (prefix: string) =>
    ['dev', 'dev-eu'].map((name) => `error foreign-automation Set spec.update.path to ./${prefix}layers/${name}/apps.`);
  expect(findingsOf(() => undefined)).toEqual(expected(''));
  expect(findingsOf(() => './deploy/layers', undefined, 'deploy')).toEqual(expected('deploy/'));
});

test('a path or a policy name of its own keeps it apart', () => {
  expect(findingsOf((name) => `layers/${name}`)).toEqual([]);
  expect(
    findingsOf(
      () => undefined,
      (name) => name,
    ),
  ).toEqual([]);
});

describe('in a hand-written repository', () => {
  const API = 'image.toolkit.fluxcd.io/v1';
  const pod = `apiVersion: v1\nkind: Pod\nmetadata: { name: web, namespace: default }\nspec:\n  containers:\n    - name: web\n      image: web:1.0.0 # {"$imagepolicy": "flux-system:web"}\n`;
  const entry = (folder: string, range: string, { path = './', branch = 'main' } = {}) =>
    yaml(
      gitRepository('flux-system', { ref: { branch } }),
      layer('apps', { path: folder }),
      {
        ...fluxObject(API, 'ImagePolicy', 'web', {}),
        spec: { imageRepositoryRef: { name: 'web' }, policy: { semver: { range } } },
      },
      fluxObject(API, 'ImageUpdateAutomation', 'all', { sourceRef, git: { commit: git.commit }, update: { path } }),
    );
  async function blamed(dev: string, prod: string) {
    const root = tempDir({
      'clusters/dev/a.yaml': dev,
      'clusters/prod/a.yaml': prod,
      'apps/dev/a.yaml': pod,
      'apps/prod/a.yaml': pod,
    });
    const { findings } = await lint({ root });
    return findings.flatMap(({ rule, severity, cluster }) =>
      rule === 'foreign-automation' ? `${severity} ${cluster}` : [],
    );
  }

  test('lint sees it across the entries, on one branch', async () => {
    const prod = entry('./apps/prod', '1.x', { path: './apps/prod' });
    expect(await blamed(entry('./apps/dev', '*'), prod)).toEqual(['error dev']);
    expect(await blamed(entry('./apps/dev', '*', { branch: 'dev' }), prod)).toEqual([]);
  });

  test("writing the tag that the other cluster's policy chooses too is a doubt", async () => {
    const prod = entry('./apps/prod', '1.x', { path: './apps/prod' });
    expect(await blamed(entry('./apps/dev', '1.x'), prod)).toEqual(['warning dev']);
    expect(await blamed(entry('./apps/dev', '1.x'), entry('./apps/prod', '1.x'))).toEqual([]);
  });

  test('a shared file is fine while the policies are alike', async () => {
    expect(await blamed(entry('./apps/dev', '1.x'), entry('./apps/dev', '1.x'))).toEqual([]);
    expect(await blamed(entry('./apps/dev', '*'), entry('./apps/dev', '1.x'))).toEqual(['error dev', 'error prod']);
  });
});
