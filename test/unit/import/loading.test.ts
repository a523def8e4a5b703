import * as path from 'node:path';
import { tempDir } from '../../support/files';
import { runTypeScript } from '../../support/run';

it('loads the schema of a bundled kind only when it is used', async () => {
  const folder = tempDir({
    'main.ts': `
      import { GitRepository } from 'fluxcdk';
      import { Pod } from 'fluxcdk/k8s';
      const loaded = () => Object.keys(require.cache).flatMap((file) => file.split(/lib.schemas./).slice(1));
      console.log(Pod.type.plural, JSON.stringify(loaded()));
      GitRepository.type.schema();
      console.log(JSON.stringify(loaded()));`,
  });
  const { stdout } = await runTypeScript(path.join(folder, 'main.ts'));
  const name = 'gitrepositories.v1.source.toolkit.fluxcd.io';
  expect(stdout).toBe(`pods []\n["${name}.json","${name}@2.9.json"]\n`);
});
