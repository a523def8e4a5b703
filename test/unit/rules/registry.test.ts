import * as path from 'node:path';
import { lint, waive } from 'fluxcdk';
import { ConfigMap } from 'fluxcdk/k8s';
import { RULE_GROUPS } from '../../../src/analysis/rules/registry';
import { builtInRules } from '../../../src/analysis/rules';
import { PROJECT, readFiles, tempDir } from '../../support/files';
import { newCluster, newLayer } from '../../support/synth';

test('the catalogue has every id that the source gives to a finding', () => {
  const source = Object.values(readFiles(path.join(PROJECT, 'src'))).join('');
  const ids = [...(source.match(/(?<=\brule: ')[a-z-]+(?=')/g) ?? []), ...builtInRules.map(({ id }) => id)];
  const listed = RULE_GROUPS.flatMap(({ rules }) => rules.map(({ id }) => id));
  expect(ids.filter((id) => !listed.includes(id))).toEqual([]);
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
