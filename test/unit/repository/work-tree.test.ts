import * as fs from 'node:fs';
import * as path from 'node:path';
import { workTreeFiles } from '../../../src/repository/checkout';
import { filesBelow } from '../../../src/repository/files';
import { readRepository } from '../../../src/repository/read';
import { ignoredByGit } from '../../../src/core/system/git';
import { findFiles } from '../../../src/core/yaml/files';
import { tempDir, writeFiles } from '../../support/files';
import { layer, yaml } from '../../support/repository';
import { commitAll, git } from '../../support/run';

describe('what git ignores', () => {
  let top: string;
  const listed = (root: string): string[] => [...filesBelow(workTreeFiles(root), '')].sort();

  beforeAll(async () => {
    const outer = tempDir({ excludes: '*.local\n', 'repo/flux/tracked.env': '' });
    top = path.join(outer, 'repo');
    await commitAll(top);
    await git(top, 'config', 'core.excludesFile', path.join(outer, 'excludes'));
    writeFiles(top, {
      '.gitignore': '*.env\nsecret.yaml\ndist\n',
      'dist/out.yaml': '',
      'flux/clusters/prod/apps.yaml': yaml(layer('apps')),
      'flux/apps/kustomization.yaml': 'secretGenerator: [{name: db, envs: [db.env]}]',
      'flux/apps/db.env': 'password=hunter2',
      'flux/apps/secret.yaml': '',
      'flux/apps/my.local': '',
      'flux/nested/.gitignore': 'token',
      'flux/nested/token': '',
    });
    await git(path.join(top, 'flux/nested'), 'init', '--quiet');
  });

  test('is left out under a root in, at or above the top of the work tree', () => {
    const kept = ['apps/kustomization.yaml', 'clusters/prod/apps.yaml', 'nested/.gitignore', 'tracked.env'];
    expect(listed(path.join(top, 'flux'))).toEqual(kept);
    expect(listed(top)).toEqual(['.gitignore', ...kept.map((file) => `flux/${file}`)]);
    expect(listed(path.dirname(top))).toEqual(['excludes', ...listed(top).map((file) => `repo/${file}`)]);
    expect(() => listed(path.join(top, 'dist'))).toThrow(/git ignores .*dist/);
  });

  test("is missing as a generator's input, as it is for Flux", async () => {
    const { findings } = await readRepository({ root: path.join(top, 'flux') });
    expect(findings.map(({ message }) => message)).toEqual([
      'apps/db.env is not in the source: git ignores it, so it is never committed.',
    ]);
  });

  test('is known through a link and in a nested repository', () => {
    const links = tempDir();
    fs.symlinkSync(path.join(top, 'flux'), path.join(links, 'to'), 'junction');
    const files = ['to/apps/db.env', 'to/nested/token', 'to/tracked.env'];
    expect(ignoredByGit(links, files)).toEqual(files.slice(0, 2));
  });

  test('is left out of a folder of manifests, unless it is what was named', () => {
    const found = (start: string): string[] =>
      findFiles(path.join(top, start), () => {}).map((file) => path.basename(file));
    expect(['flux/apps', 'flux/apps/secret.yaml', 'dist'].map(found)).toEqual([
      ['kustomization.yaml'],
      ['secret.yaml'],
      ['out.yaml'],
    ]);
  });
});

test.each(['true', 'false'])('with core.autocrlf=%s, files are read as git stores them', async (setting) => {
  const origin = tempDir({
    '.gitattributes': '*.bat eol=crlf\n*.auto text=auto eol=crlf\n*.raw -text\n',
    'lf.sh': 'a\nb\n',
    'crlf.txt': 'a\r\nb\r\n',
    'mixed.txt': 'a\r\nb\n',
    'run.bat': 'a\r\nb\r\n',
    'é x.auto': 'a\nb\n',
    'kept.raw': 'a\r\n',
    'image.bin': 'a\0\r\n',
  });
  await git(origin, 'init', '--quiet');
  await git(origin, 'config', 'core.autocrlf', 'false');
  await commitAll(origin);
  const root = tempDir();
  await git(root, 'clone', '--quiet', '--config', `core.autocrlf=${setting}`, origin, '.');
  writeFiles(root, { 'new.sh': 'a\r\n', 'new.raw': 'a\r\n', 'new.bin': '\0\r\n' });

  const files = workTreeFiles(root);
  const read = [...filesBelow(files, '')].map((file) => [file, Buffer.from(files.read(file)).toString()] as const);
  expect(read).toHaveLength(11);
  await git(root, 'add', '--all');
  for (const [file, text] of read) expect([file, text]).toEqual([file, await git(root, 'show', `:${file}`)]);
});
