import * as fs from 'node:fs';
import * as path from 'node:path';
import { lint } from 'fluxcdk';
import { corpus, readFiles, tempDir, writeFiles } from '../../support/files';
import { commitAll, fluxcdk, git, runTypeScript } from '../../support/run';

const INIT = ['init', '--fluxcdk', '1'];
const CLEAN = { status: 0, stdout: '', stderr: '' };

test.each([
  ['flux-2.0', 'kind: Namespace', /^$/],
  ['flux-2.9', 'kind: HelmRelease', /^warning {2}unpinned-chart [^]*\n0 errors, 1 warning\n$/],
])('with %s on PATH, the sample synthesizes', async (version, sample, printed) => {
  const exported = Object.values(readFiles(corpus('crds', version))).join('\n---\n');
  const tools = tempDir({ flux: '#!/bin/sh\ncat "$0.yaml"\n', 'flux.yaml': exported });
  fs.chmodSync(path.join(tools, 'flux'), 0o755);
  const cwd = tempDir();
  await fluxcdk(INIT, { cwd, env: { PATH: tools + path.delimiter + process.env.PATH } });
  expect(await runTypeScript('main.ts', [], { cwd })).toEqual({ ...CLEAN, stderr: expect.stringMatching(printed) });
  expect(readFiles(cwd)).toMatchObject({
    'schemas.ts': expect.stringContaining('Kustomization'),
    'layers/staging/apps/manifests.yaml': expect.stringContaining(sample),
  });
});

test("the app is judged by the imported Flux's schemas", async () => {
  const cwd = tempDir();
  await fluxcdk(INIT, { cwd });
  const module = 'imports/kustomize.toolkit.fluxcd.io.ts';
  writeFiles(cwd, { [module]: fs.readFileSync(path.join(cwd, module), 'utf8').replaceAll('retryInterval', 'later') });
  expect((await runTypeScript('main.ts', [], { cwd })).stderr).toMatch(/unknown-field[^]*retryInterval/);
});

test.each([
  ['flux2-kustomize-helm-example', ' M .sourceignore'],
  ['flux2-multi-tenancy', ''],
])('in %s, it adds a layer to each cluster and no finding', async (name, modified) => {
  // Synth judges hand-written layers too, by the Flux that init imports, and that has dropped this version.
  const files = Object.entries(readFiles(corpus('repos', name))).map(([file, text]) => [
    file,
    text.replace(/v1beta2(?=\nkind: OCIRepository)/g, 'v1'),
  ]);
  const root = tempDir(Object.fromEntries(files));
  await commitAll(root);
  const rulesFound = async () => (await lint({ root })).findings.map(({ rule }) => rule);
  const before = await rulesFound();

  await fluxcdk([...INIT, 'cdk'], { cwd: root });
  expect(await runTypeScript('main.ts', [], { cwd: path.join(root, 'cdk') })).toEqual(CLEAN);
  expect((await git(root, 'status', '--short', '--untracked-files=no')).trimEnd()).toBe(modified);
  expect(readFiles(root)['clusters/staging/layers.yaml']).toContain('path: ./layers/staging/generated');
  expect(await rulesFound()).toEqual(before);
});
