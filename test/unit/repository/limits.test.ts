import * as fs from 'node:fs';
import * as path from 'node:path';
import { readRepositorySync } from '../../../src/repository/read';
import { tempDir } from '../../support/files';
import { configMap, layer, linesOf, yaml } from '../../support/repository';

const repository = (files: Record<string, string | Uint8Array>): string =>
  tempDir({ 'clusters/prod/apps.yaml': yaml(layer('apps')), ...files });

/** Without kustomize, a layer that would be handed to it has the cause `patches` and no finding. */
function refusalsIn(root: string): string[] {
  const { findings, fleet } = readRepositorySync({ root });
  expect(fleet.clusters[0]?.unseen).toMatchObject([{ cause: 'build-failed', refused: true }]);
  return linesOf(root, findings);
}

const aliases = Array.from({ length: 30 }, (_, i) => `k${i + 1}: &k${i + 1} [*k${i}, *k${i}]`);
const LAUGHS = ['k0: &k0 [a]', ...aliases, ''].join('\n');
const UTF_16 = Buffer.from(`\ufeff${yaml(configMap('a'))}`, 'utf16le');

test.each([
  ['a resource', 'resources: [a.yaml]', LAUGHS, /^yaml-limit apps\/a.yaml/],
  ['a patch', 'patches: [{path: a.yaml}]', LAUGHS, /^yaml-limit apps\/a.yaml/],
  ['an inline patch', `patches: [{patch: ${JSON.stringify(LAUGHS)}}]`, '', /^yaml-limit apps\/kustomization.yaml:2/],
  ['a resource in UTF-16', 'resources: [a.yaml]', UTF_16, /^unreadable-file apps\/a.yaml/],
])('%s that is refused does not reach kustomize', (_, settings, content, finding) => {
  const root = repository({ 'apps/kustomization.yaml': `namePrefix: a\n${settings}`, 'apps/a.yaml': content });
  expect(refusalsIn(root)).toEqual([expect.stringMatching(finding)]);
});

test("a generator's file may hold any bytes", () => {
  const settings = 'configMapGenerator: [{name: a, files: [a.yaml]}]';
  const root = repository({ 'apps/kustomization.yaml': settings, 'apps/a.yaml': UTF_16 });
  expect(readRepositorySync({ root }).findings).toEqual([]);
});

test('a file past the size limit fails its layer', () => {
  const root = repository({ 'apps/dump.yaml': '' });
  fs.truncateSync(path.join(root, 'apps/dump.yaml'), 129 * 2 ** 20);
  expect(refusalsIn(root)).toEqual(['unreadable-file apps/dump.yaml It is larger than 128 MiB, which is the limit.']);
});

test.each([
  [20, 2, 1, '10,000 overlays and bases'],
  [10, 2, 200, '100,000 objects'],
  [101, 1, 1, '100 overlays on top of each other'],
])('%i levels of %i uses of %i objects are refused', (levels, uses, objects, limit) => {
  const listing = (level: number): string => `resources: [${Array(uses).fill(`../l${level}`).join()}]`;
  const files = Array.from({ length: levels }, (_, i) => [`l${i + 1}/kustomization.yaml`, listing(i)] as const);
  const root = repository({
    ...Object.fromEntries(files),
    'l0/kustomization.yaml': 'resources: [a.yaml]',
    'l0/a.yaml': yaml(...Array.from({ length: objects }, (_, i) => configMap(`c${i}`))),
    'apps/kustomization.yaml': listing(levels),
  });
  expect(refusalsIn(root)).toEqual([expect.stringContaining(`./apps stands for more than ${limit}`)]);
});

test('Kustomizations that breed are refused', () => {
  const child = (suffix: string) =>
    layer(`apps-\${ID}${suffix}`, { path: './apps', postBuild: { substitute: { ID: `\${ID}${suffix}` } } });
  const root = repository({
    'clusters/prod/apps.yaml': yaml(layer('apps', { postBuild: { substitute: { ID: 'x' } } })),
    'apps/next.yaml': yaml(child('a'), child('b')),
  });
  expect(() => readRepositorySync({ root })).toThrow(/next.yaml:1: .*apps-xaaaaa applies \.\/apps again/);
});
