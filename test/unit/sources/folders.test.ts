import * as path from 'node:path';
import { diff } from '../../../src/commands/diff/diff';
import { graph } from '../../../src/commands/graph/graph';
import { lint } from '../../../src/commands/lint/lint';
import { sourceOption } from '../../../src/cli/options';
import { repositoryKey } from '../../../src/repository/other-sources/address';
import { tempDir, writeFiles } from '../../support/files';
import { configMap, fluxObject, layer, yaml } from '../../support/repository';
import { commitAll } from '../../support/run';
import { SHOP_URL, applied, fleetWith, layerFrom } from '../../support/sources';

const pages = (name = 'pages') => tempDir({ 'pages.yaml': yaml(configMap(name)) });

test.each([
  SHOP_URL,
  'git@git.example.com:shop/deploy',
  'ssh://git@git.example.com:22/shop/deploy/',
  'GitRepository/flux-system/shop',
])('a folder stands for the source %s', async (selector) => {
  const read = await applied({ root: tempDir(fleetWith({})), sources: { [selector]: pages() } });
  expect(read).toEqual({ layers: { shop: ['pages'] }, findings: [], unseen: [] });
});

test('hosts that serve only SSH are those of their HTTPS URLs', () => {
  expect(repositoryKey('ssh://git@ssh.dev.azure.com/v3/acme/web/shop')).toBe(
    repositoryKey('https://dev.azure.com/acme/web/_git/shop'),
  );
  expect(repositoryKey('ssh://git@ssh.github.com:443/acme/shop')).toBe(
    repositoryKey('https://github.com/acme/shop.git'),
  );
});

test('the option splits at the sign after the URL, and does not repeat what it refuses', () => {
  const parse = (text: string) => sourceOption().parseArg!(text, { other: 'x' });
  expect(parse('https://ci:a=b@example.com/r=../a=b')).toEqual({
    other: 'x',
    'https://ci:a=b@example.com/r': '../a=b',
  });
  expect(() => parse('https://ci:hunter2@example.com/r')).toThrow(
    /^--source takes URL=DIR or Kind\/namespace\/name=DIR\.$/,
  );
});

test("a source's name outranks its URL, and the option outranks the setting", async () => {
  const settings = {
    fluxcdk: { sources: { [SHOP_URL]: pages('by-url'), 'GitRepository/flux-system/shop': pages('by-name') } },
  };
  const root = tempDir({ ...fleetWith({}), 'cdk8s.yaml': yaml(settings) });
  expect((await applied({ root })).layers).toEqual({ shop: ['by-name'] });
  expect((await applied({ root, sources: { [SHOP_URL]: pages('given') } })).layers).toEqual({ shop: ['given'] });
});

test('a missing folder is refused in the option, and not checked in the setting', async () => {
  const root = tempDir({ ...fleetWith({}), 'cdk8s.yaml': yaml({ fluxcdk: { sources: { [SHOP_URL]: 'gone' } } }) });
  expect((await applied({ root })).unseen).toEqual([
    expect.stringMatching(/shop, whose folder .*gone does not exist\.$/),
  ]);
  await expect(lint({ root, sources: { [SHOP_URL]: 'gone' } })).rejects.toThrow(
    `--source ${SHOP_URL}: gone is not a folder.`,
  );
});

test('a folder that stands for nothing is said by each command', async () => {
  const root = tempDir(fleetWith({}));
  await commitAll(root);
  const options = { root, sources: { 'https://ci:hunter2@git.example.com/shop/deplo': pages() } };
  const message =
    '--source names https://***@git.example.com/shop/deplo, which is not among the other sources that were found.';
  const warnings = [expect.objectContaining({ rule: 'unused-source', severity: 'warning', message })];
  expect((await lint(options)).findings).toEqual(warnings);
  expect((await diff(options)).unusedSources).toEqual(warnings);
  expect((await graph(options)).unusedSources).toEqual(warnings);
});

test("another source's CRD gives a schema, and a finding has its place in its own folder", async () => {
  const schema = {
    type: 'object',
    properties: { spec: { type: 'object', properties: { size: { type: 'integer' } } } },
  };
  const crd = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'carts.example.com' },
    spec: {
      group: 'example.com',
      scope: 'Cluster',
      names: { kind: 'Cart', plural: 'carts' },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: schema } }],
    },
  };
  const cart = (name: string) => ({
    apiVersion: 'example.com/v1',
    kind: 'Cart',
    metadata: { name },
    spec: { size: 'big' },
  });
  const shop = tempDir({ 'crd.yaml': yaml(crd), 'cart.yaml': yaml(cart('theirs')) });
  const root = tempDir({
    ...fleetWith({}),
    'clusters/prod/carts.yaml': yaml(layer('carts', { dependsOn: [{ name: 'shop' }] })),
    'carts/cart.yaml': yaml(cart('ours')),
  });
  const { findings, notChecked } = await lint({ root, sources: { [SHOP_URL]: shop } });
  expect(findings.map(({ rule, file, line }) => `${rule} ${file}:${line}`).sort()).toEqual(
    [`invalid-value ${root}/carts/cart.yaml:6`, `invalid-value ${shop}/cart.yaml:6`].sort(),
  );
  expect(notChecked).toEqual([]);
});

describe('diff', () => {
  const destructive = async (options: Parameters<typeof diff>[0]) =>
    (await diff(options)).clusters[0]!.destructive.map(({ cause, object }) => `${cause} ${object.name}`);

  test('one folder cannot show what a new revision changes', async () => {
    const root = tempDir(fleetWith({ ref: { tag: 'v1' } }));
    await commitAll(root);
    const options = { root, sources: { [SHOP_URL]: pages() } };
    writeFiles(root, fleetWith({ ref: { tag: 'v1' }, interval: '1m' }));
    expect(await destructive(options)).toEqual([]);
    writeFiles(root, fleetWith({ ref: { tag: 'v2' } }));
    expect(await destructive(options)).toEqual(['repointed shop']);
  });

  test('a folder of the repository is taken from each side', async () => {
    const source = fluxObject('source.toolkit.fluxcd.io/v1', 'OCIRepository', 'shop', {
      url: 'oci://registry.example.com/shop',
    });
    const root = tempDir({
      'clusters/prod/shop.yaml': yaml(source, layerFrom('shop', 'OCIRepository')),
      'shop/all.yaml': yaml(configMap('pages'), configMap('prices')),
    });
    await commitAll(root);
    writeFiles(root, { 'shop/all.yaml': yaml(configMap('pages')) });
    const { clusters } = await diff({ root, sources: { 'oci://registry.example.com/shop': path.join(root, 'shop') } });
    expect(clusters[0]!.changes.map(({ object }) => object.name)).toEqual(['prices']);
  });
});
