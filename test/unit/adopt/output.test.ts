import * as fs from 'node:fs';
import { keepInGit, writeOutput } from '../../../src/commands/adopt/output';
import { filesOnDisk } from '../../../src/repository/files';
import { readFiles, tempDir, writeFiles } from '../../support/files';
import { commitAll, git } from '../../support/run';

test('a project that cannot be written whole leaves nothing', () => {
  const tree = new Map([
    ['a', 'a file'],
    ['a/b', 'below a file'],
  ]);
  const folder = tempDir();
  for (const output of [folder, `${folder}/new/project`]) {
    expect(() => writeOutput(output, tree)).toThrow('cannot be written');
    expect(fs.readdirSync(folder)).toEqual([]);
  }
});

test('git commits each new file with its bytes', async () => {
  const root = tempDir({ '.gitignore': '*.env\nsecrets/', '.gitattributes': '* text=auto\n' });
  await commitAll(root);
  const files = { 'src/my run[1].bat': 'a\r\nb\r\n', 'src/app.env': 'A=1\n', 'src/secrets/a.yaml': 'a\n' };
  const tree = new Map<string, string | Uint8Array>(Object.entries(files));
  keepInGit(tree, root, filesOnDisk(root));
  writeFiles(root, { ...Object.fromEntries(tree), 'src/local.env': 'TOKEN=1\n' });
  await commitAll(root);
  const clone = tempDir();
  await git(clone, 'clone', '--quiet', root, '.');
  expect(readFiles(clone)).toMatchObject(files);
  expect(Object.keys(readFiles(clone))).not.toContain('src/local.env');
});
