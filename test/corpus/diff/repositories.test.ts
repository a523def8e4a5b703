import * as fs from 'node:fs';
import * as path from 'node:path';
import { diff } from '../../../src/commands/diff/diff';
import { isDestructive } from '../../../src/analysis/changes/gate';
import { corpus, tempDir } from '../../support/files';
import { commitAll } from '../../support/run';
import { changes, destruction } from '../../unit/diff/clusters';

async function cloneOf(name: string): Promise<string> {
  const root = tempDir();
  fs.cpSync(corpus('repos', name), root, { recursive: true });
  await commitAll(root);
  return root;
}

function edit(root: string, file: string, from: string | RegExp, to: string): void {
  const text = fs.readFileSync(path.join(root, file), 'utf8');
  expect(text).toMatch(from);
  fs.writeFileSync(path.join(root, file), text.replace(from, to));
}

const SMALL = ['flux2-multi-tenancy', 'aws-flux-eks-gitops-config'];

test.each(process.env.FLUXCDK_FULL ? fs.readdirSync(corpus('repos')) : SMALL)(
  '%s does not differ from its own commit',
  async (name) => {
    const result = await diff({ root: await cloneOf(name) });
    expect(result.clusters.length).toBeGreaterThan(0);
    expect(result.clusters.flatMap(changes)).toEqual([]);
    expect(isDestructive(result)).toBe(false);
  },
);

test('an edit to a base shows in each cluster that builds on it, and one to an overlay only there', async () => {
  const root = await cloneOf('flux2-kustomize-helm-example');
  edit(root, 'apps/base/podinfo/release.yaml', 'releaseName: podinfo', 'releaseName: web');
  edit(root, 'clusters/staging/apps.yaml', '  name: apps', '  name: workloads');
  const [production, staging] = (await diff({ root })).clusters.map(destruction);
  expect(production).toEqual(['release-replaced: recreate HelmRelease podinfo/podinfo']);
  expect(staging).toEqual([
    'layer-renamed: recreate? Kustomization flux-system/apps',
    '  recreate? Namespace podinfo',
    '  recreate? HelmRelease podinfo/podinfo',
    '  recreate? HelmRepository podinfo/podinfo',
    'release-replaced: recreate HelmRelease podinfo/podinfo',
  ]);
});
