import fc from 'fast-check';
import * as path from 'node:path';
import { UsageError } from '../../../src/core/errors';
import { formatFindings } from '../../../src/core/report/findings';
import { validate } from '../../../src/commands/validate/validate';
import { tempDir, writeFiles } from '../../support/files';
import { fluxcdk } from '../../support/run';
import { ACCEPTED, REFUSED } from './built-in-cases';
import { brief } from './objects';

const SOURCE = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: app
  namespace: shop
spec:
  interval: 1h
  url: https://example.org/app
`;
const MISSPELT = `${SOURCE}  timeuot: 1m\n`;
const WIDGET = 'apiVersion: example.org/v1\nkind: Widget\nmetadata: {name: a}\nsize: big\n';
const crd = (type: string) => `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.org}
spec:
  group: example.org
  scope: Cluster
  names: {kind: Widget, plural: widgets}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: ${type}}}}}}
`;

describe('validate()', () => {
  test('reports every file at once, each fault at the line of its field', () => {
    const folder = tempDir({ 'a.yaml': 'a: [\n', 'b/c.yml': `# one\n---\n${MISSPELT}`, 'README.md': '# no' });
    const { findings, objects, files } = validate([folder]);
    expect(findings.map(({ rule, file }) => [rule, path.relative(folder, file!)])).toEqual([
      ['yaml-syntax', 'a.yaml'],
      ['unknown-field', path.join('b', 'c.yml')],
    ]);
    expect(findings[1]).toMatchObject({ line: 11, field: 'spec.timeuot', object: { namespace: 'shop', name: 'app' } });
    expect([objects, files.length]).toEqual([1, 2]);
  });

  test('takes schemas from CRDs in the input before those of --crds', () => {
    const folder = tempDir({ 'a.yaml': WIDGET, 'integer.yaml': crd('integer'), 'string.yaml': crd('string') });
    const [widget = '', integer = '', string = ''] = ['a', 'integer', 'string'].map((x) =>
      path.join(folder, `${x}.yaml`),
    );
    expect(brief(validate([widget]).findings)).toEqual(['warning unknown-kind kind']);
    expect(brief(validate([widget], { crds: [integer] }).findings)).toEqual(['error invalid-value size']);
    expect(validate([widget, string], { crds: [integer] }).findings).toEqual([]);
  });

  test("leaves out kustomize's own files, its patches and its generators' input", () => {
    const folder = tempDir({
      'kustomization.yaml': `resources: [source.yaml]
patches: [{path: ./patch.yaml}, {path: ops.json, target: {kind: Deployment}}]
configMapGenerator: [{name: a, files: [values.yaml=helm/values.yaml]}]`,
      'source.yaml': MISSPELT,
      'patch.yaml': 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\n',
      'ops.json': '[{"op": "remove", "path": "/a"}]',
      'helm/values.yaml': 'host: {{ .Values.host }}\n',
      'part/kustomization.yaml': 'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n',
    });
    const { findings, skipped } = validate([folder]);
    expect(brief(findings)).toEqual(['error unknown-field spec.timeuot']);
    expect(skipped.map((file) => path.basename(file))).toEqual(['values.yaml', 'ops.json', 'patch.yaml']);
  });

  test('other YAML is a warning in a folder, and an error when it is named', () => {
    const folder = tempDir({ 'Chart.yaml': 'apiVersion: v2\nname: app\n', 'list.yaml': '- a\n' });
    expect(brief(validate([folder]).findings)).toEqual(['warning not-a-manifest', 'warning not-a-manifest']);
    expect(brief(validate([path.join(folder, 'Chart.yaml')]).findings)).toEqual(['error not-a-manifest']);
  });

  test('refuses paths that give nothing to check or no schemas', () => {
    const folder = tempDir({ 'a.yaml': SOURCE });
    expect(() => validate([tempDir()])).toThrow(/no YAML or JSON file/);
    expect(() => validate([path.join(folder, 'b.yaml')])).toThrow(UsageError);
    expect(() => validate([folder], { crds: [folder] })).toThrow(/holds no CustomResourceDefinition/);
  });

  test('never crashes on damaged files, and always gives findings that can be printed', () => {
    const objects = [...REFUSED, ...ACCEPTED].map(([, body]) => JSON.stringify(body, undefined, 1));
    const texts = [SOURCE, `${crd('integer')}---\n${WIDGET}`, ...objects.filter(({ length }) => length < 2000)];
    const pieces = [
      '',
      '\n',
      '\t',
      ': ',
      '- ',
      '&a ',
      '*a',
      '<<: ',
      '!!binary ',
      '{',
      ']',
      '"',
      '---\n',
      '\0',
      '\ud800',
    ];
    const values = [
      'null',
      '[]',
      '[null]',
      '{}',
      '1e999',
      '-0',
      '99999999999999999999',
      'true',
      '"${A}"',
      '"__proto__"',
      '{"constructor": {}}',
    ];
    const edit = fc.tuple(
      fc.nat(),
      fc.oneof({ arbitrary: fc.constantFrom(...values), weight: 3 }, fc.constantFrom(...pieces)),
    );
    const folder = tempDir();
    const rules = new Set<string>();

    const property = fc.property(
      fc.constantFrom(...texts),
      fc.array(edit, { minLength: 1, maxLength: 3 }),
      (text, edits) => {
        const damaged = edits.reduce((current, [position, piece]) => {
          // A value takes the place of a token, so that most files still parse and reach the validator.
          const tokens = [...current.matchAll(/"[^"\n]*"|[\w./-]+/g)];
          const { index = 0, 0: token = '' } = tokens[position % tokens.length] ?? {};
          return current.slice(0, index) + piece + current.slice(index + (values.includes(piece) ? token.length : 0));
        }, text);
        writeFiles(folder, { 'a.yaml': damaged });
        const { findings } = validate([folder], { rules: {} });
        for (const { rule, file, message } of findings) {
          rules.add(rule);
          expect(file).toMatch(/a\.yaml$/);
          expect(message).not.toMatch(/undefined|\[object Object\]/);
        }
        const printed: { places?: unknown[] }[] = JSON.parse(formatFindings(findings, { format: 'json' })).findings;
        expect(printed.flatMap((each) => each.places ?? each)).toHaveLength(findings.length);
        expect(formatFindings(findings)).not.toMatch(/[^\P{Cc}\n]/u);
      },
    );
    fc.assert(property, { seed: 1, numRuns: process.env.FLUXCDK_FULL === '1' ? 20_000 : 500 });
    expect([...rules]).toEqual(
      expect.arrayContaining(['yaml-syntax', 'unknown-field', 'invalid-value', 'unchecked-variable']),
    );
  });
});

describe('fluxcdk validate', () => {
  test('prints findings and exits with 1', async () => {
    const ran = await fluxcdk(['validate', '.'], { cwd: tempDir({ 'a.yaml': MISSPELT }), env: { NO_COLOR: '1' } });
    expect(ran).toMatchObject({ status: 1, stderr: 'Checked 1 object in 1 file.\n' });
    expect(ran.stdout).toContain(
      'error  unknown-field  a.yaml:9\n  GitRepository.source.toolkit.fluxcd.io shop/app\n  spec.timeuot is not a known field.\n  Did you mean "timeout"?\n',
    );
  });

  test('reads standard input, --crds and the levels of cdk8s.yaml', async () => {
    const cwd = tempDir({
      'cdk8s.yaml': 'fluxcdk:\n  rules: {unknown-field: off, invalid-value: warning}\n',
      'crd.yaml': crd('integer'),
    });
    const input = `${MISSPELT}---\n${WIDGET}`;
    const ran = await fluxcdk(['validate', '-', '--crds', 'crd.yaml', '--format', 'json'], { cwd, input });
    expect(ran).toMatchObject({ status: 0, stderr: '' });
    expect(JSON.parse(ran.stdout).findings).toMatchObject([
      { rule: 'invalid-value', severity: 'warning', file: '<stdin>', line: 14 },
    ]);
  });

  test('exits with 2 on wrong usage', async () => {
    const ran = await fluxcdk(['validate', 'absent.yaml'], { cwd: tempDir() });
    expect(ran).toEqual({ status: 2, stdout: '', stderr: 'error: There is no file or folder absent.yaml.\n' });
  });
});
