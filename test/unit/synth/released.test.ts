import { Cluster, Layer } from 'fluxcdk';
import * as fs from 'node:fs';
import { readFiles, tempDir } from '../../support/files';
import { newProject } from '../../support/project';
import { commitAll, fluxcdk } from '../../support/run';
import { newApp, synthesize } from '../../support/synth';

// Commit 595b678 made these projects with `init`, `import` and `synth`. Never regenerate them.
test.each(['starter', 'fleet'])('the released project %s passes synth --check untouched', async (name) => {
  const files = readFiles(`${__dirname}/fixtures/released/${name}`);
  const cwd = newProject('', files);
  await commitAll(cwd);
  expect(await fluxcdk(['synth', '--check'], { cwd })).toEqual({
    status: 0,
    stdout: 'Everything is up to date.\n',
    // They have no lock.
    stderr: expect.stringMatching(/^not checked {2}Charts that were not rendered.*\n(?: .*\n)+$/),
  });

  // A synth only adds to the state.
  expect(await fluxcdk(['synth'], { cwd })).toMatchObject({ status: 0, stdout: 'changed  .fluxcdk.json\n' });
  const state = fs.readFileSync(`${cwd}/.fluxcdk.json`, 'utf8');
  expect(JSON.parse(state)).toMatchObject(JSON.parse(files['.fluxcdk.json']!));
  expect(state).toContain('"digests"');
});

describe('a cluster whose id is not plain lower case', () => {
  const synth = (root: string, id: string) => {
    const app = newApp({ root });
    new Layer(new Cluster(app, id), 'apps');
    return synthesize(app);
  };

  test.each(['Prod', 'eu_west', 'zürich 1'])('%s has folders of that name', (id) => {
    expect(Object.keys(synth(tempDir(), id).tree)).toEqual([
      '.fluxcdk.json',
      `clusters/${id}/layers.yaml`,
      `layers/${id}/apps/kustomization.yaml`,
    ]);
  });

  test('keeps the folder that it has, and warns if Flux reads another', () => {
    const entry = fs.readdirSync(`${__dirname}/fixtures/released/fleet/clusters`).find((name) => name !== 'staging');
    const root = tempDir({ [`clusters/${entry}/notes.txt`]: '', 'clusters/Prod/flux-system/gotk-sync.yaml': '' });
    const { tree, stderr } = synth(root, 'Prod');
    expect(Object.keys(tree)).toContain(`clusters/${entry}/layers.yaml`);
    expect(stderr).toMatch(/unread-entry[^]*path: "clusters\/Prod"/);
  });
});
