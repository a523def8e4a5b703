import * as fs from 'node:fs';
import { importSources } from '../../../src/commands/import/import';
import { CRD, isKind } from '../../../src/core/identity';
import { stringAt } from '../../../src/core/json';
import { readManifestPaths } from '../../../src/core/yaml/manifests';
import { typeErrors } from '../../support/compile';
import { corpus, tempDir } from '../../support/files';

it('imports every CRD without a warning, and the modules compile under strict', async () => {
  const cwd = tempDir();
  let count = 0;
  for (const project of fs.readdirSync(corpus('crds'))) {
    const crds = readManifestPaths([corpus('crds', project)]).manifests.filter(({ id }) => isKind(id, CRD));
    const { modules, findings } = await importSources([corpus('crds', project)], { cwd, output: project });
    expect(findings).toEqual([]);
    const expected = crds.map(({ body }) => `${stringAt(body, 'spec', 'names', 'kind')}`);
    expect(modules.flatMap(({ kinds }) => kinds).sort()).toEqual(expected.sort());
    count += crds.length;
  }
  expect(count).toBeGreaterThan(150);
  expect(typeErrors(cwd)).toEqual([]);
});
