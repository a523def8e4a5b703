import * as fs from 'node:fs';
import * as path from 'node:path';
import { Testing } from 'cdk8s';
import { parseAllDocuments } from 'yaml';
import { FilesConfigMap } from '../../../src';
import { tempDir } from '../../support/files';
import { output } from '../../support/run';

const CONTENTS = {
  text: 'a <b> & "c" \\ $HOME\n\té 😀\n',
  empty: '',
  short: Buffer.from([0xff, 0xfe]),
  long: Buffer.alloc(200, 0xff),
};

test("`hash: 'kustomize'` gives the names that kustomize does", async () => {
  const folder = tempDir();
  for (const [name, content] of Object.entries(CONTENTS)) fs.writeFileSync(path.join(folder, name), content);
  const sets = [...Object.keys(CONTENTS).map((name) => [name]), Object.keys(CONTENTS)];
  const generators = sets.map((files, index) => ({
    name: `map${index}`,
    files,
    literals: files.length > 1 ? ['a-b=x', 'a=y', 'Z=z'] : [],
  }));
  fs.writeFileSync(path.join(folder, 'kustomization.yaml'), JSON.stringify({ configMapGenerator: generators }));
  const built = parseAllDocuments(await output('kustomize', ['build', folder]));

  const names = generators.map(({ name, files, literals }) => {
    const props = {
      files: files.map((file) => path.join(folder, file)),
      literals: Object.fromEntries(literals.map((pair) => pair.split('='))),
    };
    return new FilesConfigMap(Testing.chart(), name, { ...props, hash: 'kustomize' }).name;
  });
  expect(names).toEqual(built.map((document) => document.toJS().metadata.name));
});
