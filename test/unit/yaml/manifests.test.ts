import * as fs from 'node:fs';
import * as path from 'node:path';
import { readManifestPaths, readManifests } from '../../../src/core/yaml/manifests';
import { tempDir } from '../../support/files';

const configMap = (name: string): string =>
  `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "${name}"}}\n`;

test('lists are expanded, and their items keep their lines and markers', () => {
  const text = `kind: List
items:
  - apiVersion: v1
    kind: SecretList
    items:
      - metadata: { name: a }
  - apiVersion: example.com/v1
    kind: AllowList
    metadata: { name: b }
    image: app:1 # {"$imagepolicy": "ops:app"}
`;
  const { manifests, findings } = readManifests(text, 'a.yaml');
  expect(findings).toEqual([]);
  expect(manifests.map(({ key, origin, markers }) => [key, origin.locate()?.line, markers])).toEqual([
    ['Secret a', 6, undefined],
    ['AllowList.example.com b', 7, [{ field: ['image'], namespace: 'ops', name: 'app' }]],
  ]);
});

test('a marker counts only as a comment after a scalar', () => {
  const text = `# {"$imagepolicy": "ops:above"}
tags:
  - "1" #{ "$imagepolicy":"ops:app:tag" }
map: # {"$imagepolicy": "ops:map"}
  text: |
    a: b # {"$imagepolicy": "ops:text"}
  named: a # {"$imagepolicy": "ops:name"}
  short: a # {"$imagepolicy": "app"}
`;
  expect(readManifests(text, 'a.yaml').manifests[0]?.markers).toEqual([
    { field: ['tags', 0], namespace: 'ops', name: 'app', part: 'tag' },
    { field: ['map', 'named'], namespace: 'ops', name: 'name' },
    { field: ['map', 'short'], namespace: '', name: 'app' },
  ]);
});

test('a document that is no map is reported', () => {
  expect(readManifests('- a\n---\nb\n', 'a.yaml').findings).toMatchObject([
    { rule: 'not-a-manifest', line: 1 },
    { rule: 'not-a-manifest', line: 3 },
  ]);
});

test('folders are read in name order, each file once, and past a broken one', () => {
  const folder = tempDir({
    'b.yml': configMap('b'),
    'a/a.json': configMap('a'),
    'a/broken.yaml': 'a: [',
    'named.txt': configMap('named'),
    '.git/hidden.yaml': configMap('hidden'),
    'node_modules/other.yaml': configMap('other'),
  });
  fs.symlinkSync(folder, path.join(folder, 'loop'));
  fs.symlinkSync('absent', path.join(folder, 'dangling.yaml'));
  const { manifests, findings, files } = readManifestPaths([folder, `${folder}/b.yml`, `${folder}/named.txt`]);
  expect(manifests.map(({ id }) => id.name)).toEqual(['a', 'b', 'named']);
  expect(findings.map(({ rule, file = '' }) => `${rule} ${path.basename(file)}`).sort()).toEqual([
    'unreadable-file dangling.yaml',
    'yaml-syntax broken.yaml',
  ]);
  expect(files).toHaveLength(4);
});

test('a path that does not exist is wrong usage', () => {
  expect(() => readManifestPaths(['absent.yaml'])).toThrow('There is no file or folder absent.yaml.');
});
