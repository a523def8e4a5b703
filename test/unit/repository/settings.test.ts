import * as path from 'node:path';
import { planSettings } from '../../../src/commands/import/save-source';
import { applyLevels } from '../../../src/repository/settings/levels';
import { loadSettings } from '../../../src/repository/settings/settings';
import { fileFinding } from '../../../src/core/rule';
import { tempDir } from '../../support/files';

test('without a file everything has its default', () => {
  const folder = tempDir();
  expect(loadSettings(folder)).toEqual({
    folder,
    references: new Map(),
    sources: {},
    schemas: [],
    output: 'dist',
    imports: [],
    importDirectory: 'imports',
    rules: {},
    charts: {},
  });
});

test("the nearest file is read, and cdk8s's own imports are left to cdk8s", () => {
  const folder = tempDir({
    'src/main.ts': '',
    'cdk8s.yaml': `app: tsx main.ts
output: out
imports: [k8s]
fluxcdk:
  imports: [flux]
  importDirectory: generated
  rules: { plain-secret: off, image-marker: error }
  charts: { cert-manager: [cert-manager.io] }
`,
  });
  expect(loadSettings(path.join(folder, 'src'))).toEqual({
    folder,
    references: new Map(),
    sources: {},
    schemas: [],
    file: path.join(folder, 'cdk8s.yaml'),
    app: 'tsx main.ts',
    output: 'out',
    imports: ['flux'],
    importDirectory: 'generated',
    rules: { 'plain-secret': 'off', 'image-marker': 'error' },
    charts: { 'cert-manager': ['cert-manager.io'] },
  });
});

test.each([
  ['app: a\nfluxcdk:\n  import: []\n', ':3: fluxcdk.import is not a setting. Did you mean "imports"?'],
  ['fluxcdk:\n  colour: 1\n', ':2: fluxcdk.colour is not a setting. There are: '],
  ['fluxCDK: {}\n', ':1: fluxCDK is not a setting. Did you mean "fluxcdk"?'],
  ['fluxcdk:\n  rules:\n    a: warn\n', ':3: fluxcdk.rules.a must be off, warning or error.'],
  ['fluxcdk:\n  imports: flux\n', ':2: fluxcdk.imports must be a list.'],
  ['fluxcdk:\n  charts:\n    a: [1]\n', ':3: fluxcdk.charts.a[0] must be text.'],
  ['fluxcdk: []\n', ':1: fluxcdk must be a map.'],
  ['- a\n', ':1: The file must be a map.'],
  ['app: a\napp: b\n', ':2: The key `app` appears twice'],
  ['app: a\n---\napp: b\n', ' must be one YAML document'],
])('%j is refused', (text, message) => {
  expect(() => loadSettings(tempDir({ 'cdk8s.yaml': text }))).toThrow(`cdk8s.yaml${message}`);
});

test.each([
  ['# top\napp: a # why\n', '# top\napp: a # why\nfluxcdk:\n  imports:\n    - crds/a.yaml\n'],
  [
    'fluxcdk:\r\n  imports:\r\n    - a # first\r\n',
    'fluxcdk:\r\n  imports:\r\n    - a # first\r\n    - crds/a.yaml\r\n',
  ],
  ['fluxcdk:\n  imports:\n    # - a\n', 'fluxcdk:\n  imports:\n    # - a\n    - crds/a.yaml\n'],
  ['fluxcdk:\n  rules:\n    a: off\n  imports: [a]\n', 'fluxcdk:\n  rules:\n    a: off\n  imports: [a, crds/a.yaml]\n'],
  ['\ufeffapp: a\r\n', '\ufeffapp: a\r\nfluxcdk:\r\n  imports:\r\n    - crds/a.yaml\r\n'],
  ['fluxcdk:\n    imports:\n        - a\n', 'fluxcdk:\n    imports:\n        - a\n        - crds/a.yaml\n'],
  ['fluxcdk:\n  imports:\n  - a\n', 'fluxcdk:\n  imports:\n  - a\n  - crds/a.yaml\n'],
  ['# nothing yet\n', '# nothing yet\n\nfluxcdk:\n  imports:\n    - crds/a.yaml\n'],
  ['', 'fluxcdk:\n  imports:\n    - crds/a.yaml\n'],
])('a source is added to %j once, and the rest stays', (before, after) => {
  const source = 'crds/a.yaml';
  const folder = tempDir({ 'cdk8s.yaml': before });
  expect(planSettings(loadSettings(folder), [source, source])).toMatchObject({ saved: [source], text: after });
});

test.each([
  ['helm:oci://a.org/b@1.0.0', 'helm:oci://a.org/b@2.0.0'],
  ['helm:./b-1.0.0.tgz', 'helm:./b-2.0.0-rc.1.tgz'],
])('%s gives way to %s, and keeps its comment', (before, after) => {
  const text = (entry: string) => `fluxcdk:\r\n  imports:\r\n    - ${entry} # why\r\n    - flux\r\n`;
  expect(planSettings(loadSettings(tempDir({ 'cdk8s.yaml': text(before) })), [after]).text).toBe(text(after));
});

test('UTF-16 is refused by name', () => {
  const folder = tempDir({ 'cdk8s.yaml': Buffer.from('\ufeffapp: a\n', 'utf16le') });
  expect(() => loadSettings(folder)).toThrow('cdk8s.yaml is not valid UTF-8');
});

test('levels drop, lower and raise findings', () => {
  const finding = (id: string, severity: 'error' | 'warning') => fileFinding({ id, summary: '' }, '', { severity });
  const findings = [
    finding('a', 'error'),
    finding('b', 'error'),
    finding('c', 'warning'),
    finding('constructor', 'error'),
  ];
  expect(applyLevels(findings, { a: 'off', b: 'warning', c: 'error' })).toEqual([
    finding('b', 'warning'),
    finding('c', 'error'),
    finding('constructor', 'error'),
  ]);
});
