import * as fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { diff } from '../../../src/commands/diff/diff';
import type { JsonObject } from '../../../src/core/json';
import { tempDir } from '../../support/files';
import { git } from '../../support/run';
import { configMap, destruction } from './clusters';
import { diffOf, repositoryOf, volume, web, type Tree } from './histories';

const ONCE = { 'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent' };
const IGNORED = { 'kustomize.toolkit.fluxcd.io/reconcile': 'disabled' };
const KEPT = { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' };
const MAY = ['pruned: delete? PersistentVolumeClaim shop/data'];

const without = web({}, [configMap('shop/other')]);
const holding = (annotations: JsonObject, file = 'data.yaml'): Tree => ({
  ...without,
  [`layers/web/${file}`]: [{ ...volume('shop/data'), metadata: { name: 'data', namespace: 'shop', annotations } }],
});
const [once, both] = [holding(ONCE), holding({ ...ONCE, ...KEPT })];

test.each<[string, Tree[], string[]]>([
  ['was created with its protection', [without, both], []],
  ['had its protection in the first commit', [both], []],
  ['got its protection before IfNotPresent', [holding({}), holding(KEPT), both], []],
  ['was created protected in another file', [both, holding({ ...ONCE, ...KEPT }, 'moved.yaml')], []],
  ['has always been ignored, so that Flux never owned it', [without, holding(IGNORED)], []],
  ['got its protection after IfNotPresent', [once, both], MAY],
  ['got its protection along with IfNotPresent', [holding({}), both], MAY],
  ['got its protection on its way to another file', [once, holding({ ...ONCE, ...KEPT }, 'moved.yaml')], MAY],
  ['got reconcile: disabled in git', [holding({}), holding(IGNORED)], MAY],
  ['lost its protection only in git', [both, once], MAY],
  ['never had any', [once], ['pruned: delete PersistentVolumeClaim shop/data']],
])('removing an object that Flux skips, which %s', async (_, history, expected) => {
  expect(destruction(await diffOf(...history, without))).toEqual(expected);
});

test('a shallow clone cannot tell how an object was created', async () => {
  const root = tempDir();
  await git(root, 'clone', '--quiet', '--depth=1', pathToFileURL(await repositoryOf(once, both, without)).href, '.');
  fs.rmSync(`${root}/layers/web/data.yaml`);
  expect(destruction((await diff({ root })).clusters[0]!)).toEqual(MAY);
});
