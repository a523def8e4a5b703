import * as fs from 'node:fs';
import * as path from 'node:path';
import { lint } from '../../../src/commands/lint/lint';
import { summarize } from '../../../src/commands/lint/report';
import { formatFindings } from '../../../src/core/report/findings';
import { runGit } from '../../../src/core/system/git';
import { tempDir } from '../../support/files';
import { configMap, fluxObject, layer, yaml } from '../../support/repository';

const typo = (name: string) => ({ ...configMap(name), dta: {} });
const lost = (name: string, namespace = 'gone') => configMap(name, {}, namespace);
const BASE = {
  'clusters/prod/apps.yaml': yaml(layer('apps'), layer('mail', { dependsOn: [{ name: 'apps' }, { name: 'absent' }] })),
  'apps/a.yaml': yaml(typo('old'), lost('m'), lost('n')),
  'mail/a.yaml': yaml(configMap('mail')),
};

async function lintChange(change: Record<string, string>, base = 'HEAD', files: Record<string, string> = BASE) {
  const root = tempDir(files);
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  for (const command of ['init', 'add .', 'commit -m base']) runGit(root, [...author, ...command.split(' ')]);
  for (const [file, text] of Object.entries(change)) {
    fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    fs.writeFileSync(path.join(root, file), text);
  }
  return lint({ root, base });
}

const dependingOn = (...names: string[]) => ({
  'clusters/prod/apps.yaml': yaml(layer('apps'), layer('mail', { dependsOn: names.map((name) => ({ name })) })),
});

test.each<[string, Record<string, string>, string[]]>([
  ['lines move', { 'apps/a.yaml': `# a\n# b\n${BASE['apps/a.yaml']}` }, []],
  ['objects move to another file', { 'apps/a.yaml': '', 'apps/b.yaml': BASE['apps/a.yaml'] }, []],
  ['a list is reordered', dependingOn('absent', 'apps'), []],
  ['the first object of a cause goes', { 'apps/a.yaml': yaml(typo('old'), lost('n')) }, []],
  ['another object makes the old mistake', { 'apps/b.yaml': yaml(typo('new')) }, ['unknown-field prod']],
  ['an old cause takes in another object', { 'apps/b.yaml': yaml(lost('o')) }, ['missing-namespace prod']],
  ['one wrong name replaces another', dependingOn('apps', 'wrong'), ['dangling-reference prod']],
  ['a cluster is added', { 'clusters/test/a.yaml': yaml(typo('old')) }, ['unknown-field test']],
])('what is added when %s', async (_, change, expected) => {
  const { findings } = await lintChange(change);
  expect(findings.map(({ rule, cluster }) => `${rule} ${cluster}`)).toEqual(expected);
});

test('the summary counts what was left out', async () => {
  expect(summarize(await lintChange({}))).toContain('Left out: 3 findings that HEAD has too.');
});

test('a base that does not exist is an error', async () => {
  await expect(lintChange({}, 'nowhere')).rejects.toThrow('The base "nowhere" is not a commit');
});

test('a doubt about where CRDs come from is new for a new API group, and not for one more object', async () => {
  const custom = (group: string, kind: string) => ({ ...configMap('a'), apiVersion: `${group}/v1`, kind });
  const base = {
    'clusters/prod/apps.yaml': yaml(layer('apps'), layer('other', { sourceRef: { kind: 'Bucket', name: 'other' } })),
    'clusters/prod/source.yaml': yaml(
      fluxObject('source.toolkit.fluxcd.io/v1', 'Bucket', 'other', { bucketName: 'a', endpoint: 'example.com' }),
    ),
    'apps/a.yaml': yaml(custom('example.com', 'Widget')),
  };
  const added = async (group: string) => {
    const { findings } = await lintChange({ 'apps/b.yaml': yaml(custom(group, 'Gadget')) }, 'HEAD', base);
    return findings.filter(({ noSchema }) => !noSchema).map(({ rule }) => rule);
  };
  expect(await added('example.com')).toEqual([]);
  expect(await added('example.org')).toEqual(['missing-crd']);
});

test('of two broken files, the new one is reported', async () => {
  const { findings } = await lintChange({ 'apps/a.yaml': 'a: [' }, 'HEAD', {
    'clusters/prod/apps.yaml': yaml(layer('apps')),
    'apps/z.yaml': 'a: [',
  });
  expect(findings).toMatchObject([{ rule: 'yaml-syntax', file: expect.stringMatching(/a\.yaml$/) }]);
});

test('a base that cannot be read excuses nothing, and does not stop its own repair', async () => {
  const mended = { '.fluxcdk.json': '{ "version": 1, "clusters": {} }' };
  const result = await lintChange(mended, 'HEAD', { ...BASE, '.fluxcdk.json': '{' });
  expect(result.findings.map(({ rule }) => rule)).toContain('unknown-field');
  expect(result.base).toEqual({ ref: 'HEAD', findings: 0 });
});

test('each object of one cause is reported at its own line', async () => {
  const { findings } = await lintChange({ 'apps/z.yaml': `# new\n${yaml(lost('z'))}` });
  expect(findings[0]?.others).toMatchObject([{ name: 'n' }, { name: 'z', file: expect.stringMatching(/z\.yaml$/) }]);
  const place = `z.yaml:${findings[0]!.others![1]!.line}  ConfigMap gone/z (cluster prod, layer apps)`;
  for (const format of ['text', 'github'] as const) expect(formatFindings(findings, { format })).toContain(place);
});
