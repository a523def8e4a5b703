import * as path from 'node:path';
import { lint, waive } from 'fluxcdk';
import { ConfigMap } from 'fluxcdk/k8s';
import { RULE_GROUPS } from '../../../src/analysis/rules/registry';
import { builtInRules } from '../../../src/analysis/rules';
import { unknownRules } from '../../../src/analysis/rules/unknown-rules';
import { manifestOf } from '../../../src/core/manifest';
import { NO_ORIGIN } from '../../../src/core/origin';
import { tempDir } from '../../support/files';
import { newCluster, newLayer } from '../../support/synth';

const listed = new Set(RULE_GROUPS.flatMap(({ rules }) => rules));

test('each id has one declaration', () => {
  const ids = [...listed].map(({ id }) => id);
  expect(ids.filter((id, index) => ids.indexOf(id) !== index)).toEqual([]);
});

test.each(builtInRules.map(({ id }) => id))('%s can be waived without a warning that there is no such rule', (id) => {
  const object = { ...manifestOf({}, NO_ORIGIN), waivers: [{ rule: id, reason: 'A test.' }] };
  expect(unknownRules({ rules: {} }, [[object]], [])).toEqual([]);
});

test('what reading a repository finds is in the registry, and a level turns it off', async () => {
  const root = tempDir({
    'clusters/broken/a.yaml': 'a: [\n',
    'clusters/lacking/kustomization.yaml': 'resources: [gone.yaml]\nnamspace: a\n',
    'crds/a.yaml': '{ apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: { name: a } }\n',
  });
  const options = { root, crds: [path.join(root, 'crds')] };
  const ids = (await lint(options)).findings.map(({ rule }) => rule);
  expect(ids).toEqual(expect.arrayContaining(['unusable-crd', 'build-failed', 'ignored-setting', 'yaml-syntax']));
  expect([...listed].map(({ id }) => id)).toEqual(expect.arrayContaining(ids));
  const rules = Object.fromEntries(ids.map((id) => [id, 'off'] as const));
  expect((await lint({ ...options, rules })).findings).toEqual([]);
});

test('a misspelt waiver gets one warning', () => {
  const { app, layer } = newLayer();
  for (const id of ['a', 'b']) new ConfigMap(layer, id);
  waive(layer, 'plain-secrets', 'A test.');
  waive(layer, 'pruned', 'A test.');
  expect(app.preview().findings).toMatchObject([
    { rule: 'unknown-rule', severity: 'warning', hint: 'Did you mean "plain-secret"?' },
  ]);
});

describe('levels in cdk8s.yaml', () => {
  const root = tempDir({
    'cdk8s.yaml': 'fluxcdk:\n  rules: { unknown-feild: off, team-label: warning, something-else: off }\n',
    'clusters/a/namespace.yaml': 'apiVersion: v1\nkind: Namespace\nmetadata: { name: a }\n',
  });
  afterEach(() => void jest.restoreAllMocks());

  test("may name an app's own rules", () => {
    jest.spyOn(process, 'cwd').mockReturnValue(root);
    const { app } = newCluster({}, { rules: [{ id: 'team-label', summary: '', check: () => [] }] });
    expect(app.preview().findings.map(({ file, field, hint }) => [file, field, hint])).toEqual([
      ['cdk8s.yaml', 'fluxcdk.rules.unknown-feild', 'Did you mean "unknown-field"?'],
      ['cdk8s.yaml', 'fluxcdk.rules.something-else', undefined],
    ]);
  });

  test('get a warning from lint only for a likely misspelling, since it cannot see those', async () => {
    expect((await lint({ root })).findings.map(({ field }) => field)).toEqual(['fluxcdk.rules.unknown-feild']);
  });
});
