import { FilesConfigMap, SopsFile, YamlFile } from 'fluxcdk';
import { execFileSync } from 'node:child_process';
import { SEALED } from '../../support/adoption';
import { tempDir, writeFiles } from '../../support/files';
import { newLayer, synthesize } from '../../support/synth';

const git = (cwd: string, ...args: string[]) =>
  execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], { cwd, stdio: 'pipe' });
const configMap = (name: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\ndata:\n  a: |\n    b\n`;

function committed(files: Record<string, string | Uint8Array>): string {
  const root = tempDir(files);
  git(root, 'init', '-q');
  git(root, '-c', 'core.autocrlf=false', 'add', '-A');
  git(root, 'commit', '-qm', 'a');
  return root;
}

test('a CRLF checkout gives the same tree, in which what is committed with CRLF keeps it', () => {
  const root = committed({
    'files/run.sh': 'a\nb\n',
    'files/run.bat': 'a\r\nb\r\n',
    'files/logo.bin': '\r\n\0',
    'secret.yaml': SEALED,
    'plain.yaml': configMap('plain'),
  });
  const clone = tempDir();
  git(clone, 'clone', '-q', '-c', 'core.autocrlf=true', root, '.');
  const [ours, theirs] = [root, clone].map((folder) => {
    const { app, layer } = newLayer({ decryption: { secretRef: { name: 'key' } } });
    const files = new FilesConfigMap(layer, 'files', { files: [`${folder}/files`], hash: true });
    new SopsFile(layer, 'secret', { path: `${folder}/secret.yaml` });
    new YamlFile(layer, 'plain', { path: `${folder}/plain.yaml` });
    expect(files.toJson()).toMatchObject({
      data: { 'run.sh': 'a\nb\n', 'run.bat': 'a\r\nb\r\n' },
      binaryData: { 'logo.bin': 'DQoA' },
    });
    return Object.entries(synthesize(app).tree).filter(([name]) => name.startsWith('layers/'));
  });
  expect(theirs).toEqual(ours);
});

test('what git ignores is left out of a folder, and refused where it is named', () => {
  const root = committed({ '.gitignore': '*.local.*\ncache/\nnode_modules\n', 'files/a.yaml': configMap('a') });
  writeFiles(root, {
    'files/b.local.yaml': configMap('b'),
    'files/cache/c.yaml': configMap('c'),
    'secret.local.yaml': SEALED,
    'node_modules/library/d.yaml': configMap('d'),
  });
  const { layer } = newLayer();
  const keysOf = (id: string, path: string) =>
    Object.keys(new FilesConfigMap(layer, id, { files: [`${root}/${path}`] }).toJson().data as object);
  expect(keysOf('files', 'files')).toEqual(['a.yaml']);
  expect(keysOf('library', 'node_modules/library')).toEqual(['d.yaml']);
  expect(new YamlFile(layer, 'yaml', { path: `${root}/files` }).apiObjects.map(({ name }) => name)).toEqual(['a']);

  const path = `${root}/files/b.local.yaml`;
  expect(() => new FilesConfigMap(layer, 'e', { files: { key: path } })).toThrow(/git ignores .*b\.local\.yaml/);
  expect(() => keysOf('f', 'files/cache')).toThrow('git ignores');
  expect(() => new YamlFile(layer, 'g', { path })).toThrow('git ignores');
  expect(() => new SopsFile(layer, 'h', { path: `${root}/secret.local.yaml` })).toThrow('git ignores');
});
