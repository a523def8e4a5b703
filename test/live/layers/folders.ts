import { stringify } from 'yaml';

/** A Kustomization's spec, and the files of its folder. NAME stands for the sample's name. */
export interface Sample {
  files?: Record<string, string>;
  [field: string]: unknown;
}

const map = (data: object = { a: 'b' }, metadata = {}) =>
  stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'NAME', namespace: 'shop', ...metadata }, data });
const MAP = map();
const OTHER = map({}, { name: 'NAME-other' });
const one = (text: string, spec = {}): Sample => ({ files: { 'a.yaml': text }, ...spec });
const beside = (files: Record<string, string>, spec = {}): Sample => ({ files: { 'a.yaml': MAP, ...files }, ...spec });
const listed = (settings: object, files = {}, spec = {}) =>
  beside({ 'kustomization.yaml': stringify({ resources: ['a.yaml'], ...settings }), ...files }, spec);
const marked = (key: string, value: string) => ({ annotations: { [`kustomize.toolkit.fluxcd.io/${key}`]: value } });
const filled = (data: object, substitute: object, metadata = {}) =>
  one(map(data, metadata), { postBuild: { substitute } });
const patched = (patch: object, target?: object) => one(MAP, { patches: [{ patch: stringify(patch), target }] });
const checked = (check: object, spec = {}) => one(MAP, { timeout: '5s', healthChecks: [check], ...spec });
const expression = (current: string) => ({ healthCheckExprs: [{ apiVersion: 'v1', kind: 'ConfigMap', current }] });
const OWN = { apiVersion: 'v1', kind: 'ConfigMap', name: 'NAME', namespace: 'shop' };
const COMPONENT = { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component', resources: ['b.yaml'] };

// They share a source, so none has a .sourceignore: that would turn Flux's default list off for all.
export const FOLDERS: Record<string, Sample> = {
  'no-folder': { files: {} },
  'only-a-readme': { files: { 'README.md': 'Soon.' } },
  'only-comments': one('# Soon.\n---\n'),
  'path-is-a-file': one(MAP, { path: './apps/NAME/a.yaml' }),
  'path-from-above': one(MAP, { path: '../apps/NAME/' }),
  'path-with-slash': one(MAP, { path: '/apps/NAME' }),
  'other-endings': beside({ 'b.yml': OTHER, 'c.json': '{}', 'd.YAML': 'a: b' }),
  'values-beside': beside({ 'values.yaml': 'replicas: 1' }),
  'list-beside': beside({ 'values.yaml': '- a' }),
  'chart-beside': beside({ 'Chart.yaml': 'apiVersion: v2\nname: a\nversion: 1.0.0' }),
  'tool-files': beside({ '.sops.yaml': 'creation_rules: []', '.github/a.yaml': 'a: b', '.gitlab-ci.yml': 'a: b' }),
  'hidden-file': beside({ '.b.yaml': OTHER }),
  'inner-list': beside({ 'in/kustomization.yaml': 'resources: [b.yaml]', 'in/b.yaml': OTHER, 'in/c.yaml': 'a: b' }),
  'inner-component': beside({ 'in/kustomization.yaml': stringify(COMPONENT), 'in/b.yaml': OTHER }),
  'inner-empty-list': beside({ 'in/kustomization.yaml': '# Soon.' }),
  'same-twice': beside({ 'b.yaml': MAP }),
  'byte-order-mark': one(`\ufeff${MAP}`),
  'windows-lines': one(map({ a: 'b\nc\n' }).replaceAll('\n', '\r\n')),
  'repeated-key': one(`${MAP}  a: c\n`),
  'repeated-top-key': one(`${MAP}data:\n  c: d\n`),
  'tab-indent': one(`${MAP}\tc: d\n`),
  'old-flags': one(`${MAP}  c: yes\n  d: on\n`),
  date: one(`${MAP}  c: 2020-01-02\n`),
  'number-as-key': one(`${MAP}  8080: d\n`),
  merge: one(`${MAP}  <<: { a: c, d: e }\n`),
  'end-marker': one(`${MAP}...\n---\n${OTHER}`),
  'in-a-list': one(
    stringify({
      apiVersion: 'v1',
      kind: 'List',
      items: [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'NAME', namespace: 'shop' } }],
    }),
  ),
  'no-api-version': one(MAP.replace('apiVersion: v1\n', '')),
  'no-namespace': one(map({}, { namespace: undefined })),
  'target-namespace': one(map({}, { namespace: undefined }), { targetNamespace: 'shop' }),
  'prefix-and-suffix': listed({ namePrefix: 'own-' }, {}, { namePrefix: 'a-', nameSuffix: '-z' }),
  'common-metadata': one(map({}, { labels: { a: 'own' } }), {
    commonMetadata: { labels: { a: 'b' }, annotations: { c: 'd' } },
  }),
  'bad-common-label': one(MAP, { commonMetadata: { labels: { a: 'b c' } } }),
  'local-config': one(map({}, { annotations: { 'config.kubernetes.io/local-config': 'true' } })),
  'not-reconciled': one(map({ a: 1 }, marked('reconcile', 'disabled'))),
  'not-applied': one(map({ a: 'b' }, { ...marked('ssa', 'Ignore'), namespace: 'nowhere' })),
  'empty-list': listed({ resources: [] }),
  'null-list': listed({ resources: null }),
  'blank-list': beside({ 'kustomization.yaml': '# Soon.' }),
  'two-lists': listed({}, { 'kustomization.yml': 'resources: [a.yaml]' }),
  'list-unknown-key': listed({ resource: ['b.yaml'] }),
  'list-wrong-version': listed({ apiVersion: 'kustomize.config.k8s.io/v1', kind: 'Kustomization' }),
  'list-is-component': listed({ ...COMPONENT, resources: ['a.yaml'] }),
  'list-missing-file': listed({ resources: ['a.yaml', 'b.yaml'] }),
  'list-plain-folder': listed({ resources: ['in'] }, { 'in/b.yaml': OTHER }),
  'list-helm-chart': listed({ helmCharts: [{ name: 'a' }] }),
  generator: listed(
    { configMapGenerator: [{ name: 'NAME-made', namespace: 'shop', envs: ['a.env'] }] },
    { 'a.env': 'A="b"' },
  ),
  'generator-ignored-file': listed(
    { configMapGenerator: [{ name: 'NAME-made', namespace: 'shop', files: ['a.png'] }] },
    { 'a.png': 'a' },
  ),
  component: listed({}, { 'in/kustomization.yaml': stringify(COMPONENT), 'in/b.yaml': OTHER }, { components: ['in'] }),
  'component-missing': listed({}, {}, { components: ['in'] }),
  'component-ignored': listed({}, {}, { components: ['in'], ignoreMissingComponents: true }),
  'patch-without-object': patched({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'none' },
    data: { a: 'c' },
  }),
  'patch-without-target': patched([{ op: 'add', path: '/data/c', value: 'd' }]),
  'patch-without-name': patched({ data: { a: 'c' } }, { kind: 'ConfigMap' }),
  'patch-replaces-nothing': patched([{ op: 'replace', path: '/data/c', value: 'd' }], { kind: 'ConfigMap' }),
  'patch-deletes': patched({ $patch: 'delete', kind: 'Any', metadata: { name: '_' } }, { kind: 'ConfigMap' }),
  'variable-as-text': filled({ a: 'x${A}', b: '${B:=c}', c: '$${A}', d: '$A' }, { A: '1' }),
  'variable-as-number': filled({ a: '${A}' }, { A: '1' }),
  'variable-as-flag': filled({ a: '${A}' }, { A: 'on' }),
  'variable-in-label': filled({}, { A: 'a b' }, { labels: { a: '${A}' } }),
  'variable-with-colon': filled({ a: '${A}' }, { A: 'a: b' }),
  'variable-in-script': filled({ a: 'echo ${#A} ${A^^} ${A/b/c}\n' }, { A: 'abc' }),
  'variable-syntax': filled({ a: '${A[0]}' }, { A: 'a' }),
  'variable-name': filled({ a: 'b' }, { 'A-B': 'a' }),
  'variable-disabled': filled({ a: '${A[0]}' }, { A: 'a' }, marked('substitute', 'disabled')),
  'variables-empty': filled({ a: '${A:=b}' }, {}),
  'variables-optional': one(map({ a: '${A:=b}' }), {
    postBuild: { substituteFrom: [{ kind: 'Secret', name: 'none', optional: true }] },
  }),
  'check-own': checked(OWN),
  'check-without-version': checked({ ...OWN, apiVersion: undefined }),
  'check-without-namespace': checked({ ...OWN, namespace: undefined }),
  'check-under-wait': checked({ ...OWN, name: 'none' }, { wait: true }),
  'check-missing-release': checked({
    apiVersion: 'helm.toolkit.fluxcd.io/v2',
    kind: 'HelmRelease',
    name: 'none',
    namespace: 'shop',
  }),
  'expression-true': checked(OWN, expression("data.a == 'b'")),
  'expression-syntax': checked(OWN, expression('data.a ==')),
  'expression-unused': one(MAP, expression('data.a ==')),
  'depends-on-itself': one(MAP, { dependsOn: [{ name: 'NAME' }] }),
  'depends-on-nothing': one(MAP, { dependsOn: [{ name: 'none' }] }),
  'depends-on-entry': one(MAP, { dependsOn: [{ name: 'flux-system' }] }),
  'ready-syntax': one(MAP, { dependsOn: [{ name: 'flux-system', readyExpr: 'dep.' }] }),
  'source-missing': one(MAP, { sourceRef: { kind: 'GitRepository', name: 'none', namespace: 'shop' } }),
  [`long-${'x'.repeat(59)}`]: one(MAP),
};
