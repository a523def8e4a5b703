import * as path from 'node:path';
import { checkInput, readInput } from '../../../src/commands/apply/input';
import { configMap, stream } from '../../real/kube/objects';
import { tempDir } from '../../support/files';

/** The names of the objects and the refusals. Each of `objects` is a file with a ConfigMap that is named after it. */
function read(objects: string[], lists: Record<string, string>, ...paths: string[]): string[] {
  const files = objects.map((file) => [file, stream(configMap(path.parse(file).name))]);
  const folder = tempDir({ ...Object.fromEntries(files), ...lists });
  const given = (paths.length > 0 ? paths : ['.']).map((one) => path.join(folder, one));
  const input = checkInput(readInput(given, undefined), 'default', false);
  return [...input.objects.map(({ id }) => id.name).sort(), ...input.refusals.map(({ message }) => message)];
}

test('a folder holds only what its kustomization lists, whatever the files are called and wherever they are', () => {
  const objects = ['app/a.yaml', 'app/b.txt', 'app/no.yaml', 'app/db/c.yaml', 'app/db/nor.yaml', 'base/d.yaml'];
  const lists = {
    'app/kustomization.yaml': 'resources: [a.yaml, b.txt, db, ../base]\npatches: []\nnamespace:',
    'app/db/Kustomization': 'resources: [c.yaml, ../../base]',
    'app/unlisted/kustomization.yaml': 'namePrefix: x',
    'app/broken.yaml': '{',
    'base/kustomization.yml': 'resources: [d.yaml]',
  };
  expect(read(objects, lists, 'app')).toEqual(['a', 'b', 'c', 'd']);
  expect(read(objects, lists, 'app/kustomization.yaml', 'app/no.yaml')).toEqual(['a', 'b', 'c', 'd', 'no']);
});

test('a folder without a kustomization is scanned down to those that have one', () => {
  const objects = ['a.yaml', 'x/b.yaml', 'x/y/c.yaml', 'x/y/no.yaml', 'x/y/z/nor.yaml'];
  const lists = {
    'x/y/kustomization.yaml': 'resources: [c.yaml]',
    'x/y/z/kustomization.yaml': 'resources: [nor.yaml]',
  };
  expect(read(objects, lists)).toEqual(['a', 'b', 'c']);
});

test.each([
  [{ 'kustomization.yaml': 'resources: [x]', 'x/Kustomization': 'namespace: a' }, "this file's `namespace`"],
  [{ 'kustomization.yaml': 'components: [x]' }, "this file's `components`"],
  [{ 'labels.yaml': '{apiVersion: builtin, kind: LabelTransformer, metadata: {name: a}}' }, 'this LabelTransformer'],
  [{ 'kustomization.yaml': 'resources: [gone.yaml]' }, 'no file or folder'],
  [{ 'kustomization.yaml': 'resources: ["https://me:token@example.com/a"]' }, 'no file or folder'],
  [{ 'kustomization.yaml': 'resources: a.yaml' }, 'must be a list'],
  [{ 'kustomization.yaml': 'resources: [x]', 'x/a.yaml': '' }, 'has no kustomization.yaml'],
  [{ 'kustomization.yaml': 'resources: [x]', 'x/kustomization.yaml': 'resources: [..]' }, 'leads back'],
  [{ 'kustomization.yaml': 'resources: []', 'kustomization.yml': 'resources: []' }, 'refuses a folder with both'],
])('%j is refused', (lists, message) => {
  expect(read([], lists)).toEqual([expect.stringContaining(message)]);
});
