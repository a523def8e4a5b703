import * as fs from 'node:fs';
import * as path from 'node:path';
import { diff } from '../../../src/commands/diff/diff';
import type { JsonObject } from '../../../src/core/json';
import { repositoryArtifact } from '../../../src/repository/artifact';
import { filesBelow, filesInMemory } from '../../../src/repository/files';
import { generateArtifact } from '../../../src/repository/generated-artifact';
import { tempDir, writeFiles } from '../../support/files';
import { configMap, gitRepository, layer, yaml } from '../../support/repository';
import { commitAll, git } from '../../support/run';
import { SHOP_URL, applied, fleetWith, ownSource } from '../../support/sources';

const file = (name: string) => yaml(configMap(name));

describe('sparseCheckout', () => {
  const read = (sparseCheckout: string[]) => {
    const shop = tempDir({
      'apps/a.yaml': file('a'),
      'apps-old/b.yaml': file('b'),
      'c.yaml': file('c'),
      '.sourceignore': 'a.yaml',
    });
    return applied({ root: tempDir(fleetWith({ sparseCheckout })), sources: { [SHOP_URL]: shop } });
  };

  test('takes what starts with its text, and so not the .sourceignore above', async () => {
    expect((await read(['./apps'])).layers).toEqual({ shop: ['a', 'b'] });
    expect((await read(['apps/'])).layers).toEqual({ shop: ['a'] });
  });

  test('fails the source on a path that is missing', async () => {
    expect((await read(['apps', 'app'])).findings).toEqual([
      'GitRepository shop never gets an artifact: app does not exist.',
    ]);
  });

  test("does so for the cluster's own source too", async () => {
    const { findings } = await applied({ root: tempDir(ownSource({ sparseCheckout: ['clusters', 'apps'] })) });
    expect(findings).toEqual(['GitRepository flux-system never gets an artifact: apps does not exist.']);
  });
});

describe('include', () => {
  const read = (include: JsonObject, more: JsonObject = {}) => {
    const root = tempDir({
      ...ownSource({ include: [{ repository: { name: 'shop' }, ...include }], ...more }),
      'clusters/prod/shop.yaml': yaml(gitRepository('shop', { url: SHOP_URL, ignore: 'theirs.yaml' }), layer('apps')),
      'apps/own.yaml': file('own'),
    });
    const shop = tempDir(
      Object.fromEntries(['kept', 'theirs', 'ours'].map((name) => [`base/${name}.yaml`, file(name)])),
    );
    return applied({ root, sources: { [SHOP_URL]: shop } });
  };

  test("copies from the other's artifact, before this source's own patterns apply", async () => {
    expect(await read({ fromPath: 'base', toPath: 'apps/shop' }, { ignore: '/apps/shop/ours.yaml' })).toEqual({
      layers: { apps: ['own', 'kept'] },
      findings: [],
      unseen: [],
    });
    expect((await read({ fromPath: 'base/ours.yaml', toPath: 'apps/own.yaml' })).layers).toEqual({ apps: ['ours'] });
  });

  test.each([
    [{ fromPath: 'base/theirs.yaml' }, 'base/theirs.yaml is not in the artifact of shop.'],
    [{ toPath: 'apps' }, 'the folder apps is there already, and Flux does not merge shop into it.'],
  ])('fails the source with %j', async (include, reason) => {
    expect([...new Set((await read(include)).findings)]).toEqual([
      `GitRepository flux-system never gets an artifact: ${reason}`,
    ]);
  });
});

describe('submodules', () => {
  const entry = { 'clusters/prod/common.yaml': yaml(layer('common', { path: './vendor/common' })) };
  async function withSubmodule() {
    const common = tempDir({ 'all.yaml': yaml(configMap('old'), configMap('kept')) });
    await commitAll(common);
    const root = tempDir({ ...ownSource({ recurseSubmodules: true }), ...entry });
    await git(root, 'init', '--quiet');
    await git(
      root,
      '-c',
      'protocol.file.allow=always',
      'submodule',
      'add',
      '--name',
      'shared',
      common,
      'vendor/common',
    );
    await commitAll(root);
    return { root, common };
  }

  test('are in the artifact only with recurseSubmodules, and in the base after their removal', async () => {
    const { root } = await withSubmodule();
    expect((await applied({ root })).layers).toEqual({ common: ['old', 'kept'] });
    writeFiles(root, ownSource());
    expect((await applied({ root })).findings).toEqual([
      'vendor/common is not in the source: vendor/common is a submodule, which Flux fetches only with recurseSubmodules.',
    ]);
    await git(root, 'rm', '--quiet', 'vendor/common', 'clusters/prod/common.yaml');
    const { changes } = (await diff({ root })).clusters[0]!;
    expect(changes.map(({ object }) => object.name)).toEqual(expect.arrayContaining(['old', 'kept']));
  });

  test("a shallow one that lacks the base's commit is not called safe", async () => {
    const { root, common } = await withSubmodule();
    writeFiles(common, { 'all.yaml': file('kept') });
    await commitAll(common);
    for (const folder of ['vendor/common', '.git/modules']) fs.rmSync(path.join(root, folder), { recursive: true });
    await git(root, 'clone', '--quiet', '--depth=1', `file://${common}`, 'vendor/common');
    const { destructive, notCompared } = (await diff({ root })).clusters[0]!;
    expect(destructive.map(({ cause, object }) => `${cause} ${object.name}`)).toEqual(['repointed common']);
    expect(notCompared[0]?.description).toMatch(/a submodule whose commit \w{12} is not in this clone/);
  });

  test('one that is not checked out is the same gap on both sides', async () => {
    const { root } = await withSubmodule();
    await git(root, 'submodule', 'deinit', '--all');
    expect((await diff({ root })).clusters[0]).toMatchObject({
      changes: [],
      destructive: [],
      notCompared: [{ side: 'both' }],
    });
  });

  test('a folder that .gitmodules still lists is an ordinary one', async () => {
    const stale = { '.gitmodules': '[submodule "x"]\r\n\tpath = vendor/common\r\n', 'vendor/common/a.yaml': file('a') };
    expect((await applied({ root: tempDir({ ...ownSource(), ...entry, ...stale }) })).layers).toEqual({
      common: ['a'],
    });
  });
});

describe("an ArtifactGenerator's exclude", () => {
  const source = repositoryArtifact(
    filesInMemory(new Map(['apps/web/a.yaml', 'apps/web/test/b.yaml'].map((name) => [name, '']))),
  );
  const copy = (from: string, glob: string, isNewer: boolean) => {
    const { artifact, failure } = generateArtifact(
      [{ from: `@s/${from}`, to: '@artifact/', exclude: [glob] }],
      () => source,
      isNewer,
    );
    return failure?.reason ?? [...filesBelow(artifact, '')].map((name) => path.basename(name, '.yaml')).join('');
  };

  test.each([
    ['apps/web/**', 'apps', 'ab', 'ab'],
    ['apps/web/', 'web', 'ab', 'ab'],
    ['apps/web/a.yaml', 'web', 'a', 'a'],
    ['apps/**', 'test', 'a', 'a'],
    ['apps/web/**', 'test/**', 'ab', 'a'],
    ['apps/**', 'apps/web/test/**', 'ab', 'a'],
    ['apps/**', 'test/**', 'a', 'ab'],
    ['apps/**', 'web', 'all that apps/** matches is excluded', 'all that apps/** matches is excluded'],
  ])('from %s without %s gives %s, and in Flux 2.9 %s', (from, glob, older, newer) => {
    expect([copy(from, glob, false), copy(from, glob, true)]).toEqual([older, newer]);
  });
});
