import * as fs from 'node:fs';
import { PROJECT, readFiles, tempDir } from '../../support/files';
import { fluxcdk, runTypeScript } from '../../support/run';

test.each(['operator', 'platform', 'production'])(
  'the committed output of examples/%s is current, and has no finding',
  async (name) => {
    // A copy, at the same place below a git top level, so that the test works in any checkout and changes none.
    const top = tempDir({ '.git/HEAD': '', 'cdk8s.yaml': `app: node -r tsx/cjs examples/${name}/main.ts\n` });
    fs.cpSync(`${PROJECT}/examples/${name}`, `${top}/examples/${name}`, { recursive: true });
    fs.symlinkSync(`${PROJECT}/node_modules`, `${top}/node_modules`);
    expect(await fluxcdk(['synth', '--check'], { cwd: top })).toEqual({
      status: 0,
      stdout: 'Everything is up to date.\n',
      // Their charts are not locked, so that they need nothing but Node.
      stderr: expect.stringMatching(/^not checked {2}Charts that were not rendered.*\n(?: .*\n)+$/),
    });
  },
);

test('examples/ordering has no finding', async () => {
  const outdir = tempDir();
  const ran = await runTypeScript(`${PROJECT}/examples/ordering/main.ts`, [], { env: { CDK8S_OUTDIR: outdir } });
  expect([ran.status, ran.stderr, Object.keys(readFiles(outdir))]).toEqual([0, '', ['shop.k8s.yaml']]);
});
