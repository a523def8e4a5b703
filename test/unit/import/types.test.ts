import { Testing } from 'cdk8s';
import fc from 'fast-check';
import * as path from 'node:path';
import { importSources } from '../../../src/commands/import/import';
import { jsonEquals, type JsonObject } from '../../../src/core/json';
import { loadModule, typeErrors } from '../../support/compile';
import { crd, crdVersion, stream } from '../../support/crds';
import { tempDir } from '../../support/files';

const text = { type: 'string' };
const object = (properties: object, more: object = {}) => ({ type: 'object', properties, ...more });

const WIDGET = {
  operator: { type: 'string', enum: ['<', '<=', '!='] },
  speed: { type: 'string', enum: ['fast', 'Fast'] },
  modes: { type: 'array', minItems: 2, items: { type: 'integer', enum: [-1, 2] } },
  '-Xss': text,
  'example.org/zone': text,
  'a key. With stops': object({ constructor: text, $ref: text }),
  port: { 'x-kubernetes-int-or-string': true, anyOf: [{ type: 'integer' }, text] },
  note: { type: 'string', nullable: true },
  config: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  empty: { type: 'object' },
  users: { type: 'object', additionalProperties: object({ uid: { type: 'integer' } }) },
  target: object({ name: text, kind: { ...text, default: 'Pod' } }, { required: ['name', 'kind'] }),
  template: { type: 'object', 'x-kubernetes-embedded-resource': true, properties: { spec: object({ a: text }) } },
};
const phase = object({ phase: { type: 'string', enum: ['Ready'] } });
const withRoot = (root: object) => ({ versions: [{ ...crdVersion('v1'), schema: { openAPIV3Schema: root } }] });

const AWKWARD = [
  '*/ throw 1; /*',
  '`${1}`',
  '"',
  '\\',
  '\n',
  '\r',
  '\u2028',
  '\u202e',

  '\0',
  '__proto__',
  '',
  '\n}',
  '\n_0?: ',
  '// @ts-nocheck',
  '1',
  'é',
  '[k: string]',
];
const awkwardText = fc.array(fc.constantFrom(...AWKWARD), { maxLength: 3 }).map((parts) => parts.join(''));
const WORDS = [...new Set([...AWKWARD, ...fc.sample(awkwardText, { seed: 1, numRuns: 100 })])];
const ODD = Object.fromEntries(
  WORDS.map((word) => [
    word,
    object({ [word]: { ...text, description: word, pattern: word, default: word, enum: [word, 'a'] } }),
  ]),
);

const USE = `
import { Testing } from 'cdk8s';
import { Job, Object as KubeObject, Reference, ReferenceSpec, Resource, Widget, type WidgetV1Props } from './imports/example.org';
import type { JobStatus, WidgetSpecTarget } from './imports/example.org';
import { Kustomization as OwnKustomization } from './imports/kustomize.toolkit.fluxcd.io';
import { ArtifactGenerator, GitRepository, HelmRelease, HelmRepository, ImagePolicy, Kustomization } from 'fluxcdk/imports/flux';
import { ImageRepositoryV1beta2 } from 'fluxcdk/imports/image.toolkit.fluxcd.io';
import { ConfigMap, Deployment, Namespace, Node, Secret, type Container } from 'fluxcdk/k8s';

const chart = Testing.chart();
const widget = (spec: WidgetV1Props['spec']) => new Widget(chart, 'a', { spec });
interface Settings { limits: null; replicas: number }
const settings: Settings = { limits: null, replicas: 1 };
const target: WidgetSpecTarget = { name: 'a' };

widget({ operator: '<=', speed: 'Fast', modes: [-1], '-Xss': 'a', 'example.org/zone': 'a', note: null, target });
widget({ port: 80, config: settings, empty: {}, users: { ann: { uid: 1 } } });
widget({ port: 'http', template: { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a' }, spec: { a: 'a' } } });
for (const Kind of [KubeObject, Reference, Resource, ReferenceSpec]) new Kind(chart, 'a');
// @ts-expect-error
widget({ opertor: '<' });
// @ts-expect-error
widget({ operator: '>' });
// @ts-expect-error
widget({ speed: 'FAST' });
// @ts-expect-error
widget({ modes: [1] });
// @ts-expect-error
widget({ port: true });
// @ts-expect-error
widget({ speed: null });
// @ts-expect-error
widget({ empty: { a: 1 } });
// @ts-expect-error
widget({ users: { ann: { uid: 'one' } } });
// @ts-expect-error
widget({ target: {} });

const status: JobStatus = { phase: 'AddedLater' };
new Job(chart, 'a', { spec: { phase: 'Ready' }, status });
// @ts-expect-error
new Job(chart, 'a', { spec: { phase: 'AddedLater' } });
// @ts-expect-error
new Job(chart, 'a');
new Node(chart, 'a', { status: { phase: 'New', conditions: [{ type: 'GcfsSnapshotterUnhealthy', status: 'True' }] } });

const container: Container = { name: 'a', resources: { limits: { cpu: 0.5, memory: '1Gi' } } };
const template = { metadata: { labels: { a: 'a' } }, spec: { containers: [container], volumes: [{ name: 'a', emptyDir: {} }] } };
new Deployment(chart, 'a', { spec: { selector: {}, template, strategy: { rollingUpdate: { maxSurge: 2 } } } });
// @ts-expect-error
new Deployment(chart, 'a', { sepc: {} });
// @ts-expect-error
export const pulled: Container = { name: 'a', imagePullPolicy: 'Sometimes' };

const git = new GitRepository(chart, 'a');
const repository = new HelmRepository(chart, 'a');
const [secret, configMap] = [new Secret(chart, 'a'), new ConfigMap(chart, 'a')] as const;
const common = { interval: '1m', prune: true };
const first = new OwnKustomization(chart, 'a', { spec: { sourceRef: git } });
new Kustomization(chart, 'a', { spec: { ...common, sourceRef: git, dependsOn: [first, { name: 'b' }] } });
new Kustomization(chart, 'a', { spec: { ...common, sourceRef: { kind: 'Bucket', name: 'a' }, healthChecks: [widget({})] } });
// @ts-expect-error
new Kustomization(chart, 'a', { spec: { ...common, sourceRef: repository } });
// @ts-expect-error
new OwnKustomization(chart, 'a', { spec: { sourceRef: repository } });
// @ts-expect-error
new Kustomization(chart, 'a', { spec: { ...common, sourceRef: git, targetNamespace: secret } });
// @ts-expect-error
new GitRepository(chart, 'a', { spec: { interval: '1m', url: 'a', secretRef: configMap } });
new HelmRelease(chart, 'a', {
  provides: [Widget, ArtifactGenerator],
  spec: { interval: '1m', values: settings, valuesFrom: [secret, configMap], targetNamespace: new Namespace(chart, 'a') },
});
const imageRepositoryRef = new ImageRepositoryV1beta2(chart, 'a');
export const tag: string = new ImagePolicy(chart, 'a', { spec: { imageRepositoryRef, policy: {} } }).tag('1');
`;

const cwd = tempDir({
  'use.ts': USE,
  'crds.yaml': stream(
    crd('Widget', WIDGET),
    crd('Job', {}, withRoot(object({ spec: phase, status: phase }, { required: ['spec'] }))),
    ...['Object', 'Reference', 'Resource', 'JSON', 'Symbol', 'ReferenceProps', 'ReferenceSpec', 'my-kind'].map((kind) =>
      crd(kind),
    ),
    crd('Odd', ODD, { group: 'odd.d' }),
    crd('Kustomization', { sourceRef: object({ kind: text, name: text }) }, { group: 'kustomize.toolkit.fluxcd.io' }),
  ),
});
beforeAll(() => importSources(['crds.yaml'], { cwd }));

it('compiles what is right, and refuses a wrong field, enum value or kind of reference', () => {
  expect(typeErrors(cwd)).toEqual([]);
});

it("keeps a CRD's text as text, wherever it stands", () => {
  const { Odd, ...others } = loadModule(path.join(cwd, 'imports', 'odd.d_.ts'));
  expect(Object.keys(others)).toEqual(['OddV1']);
  expect(jsonEquals(Odd.type.schema().properties.spec.properties, ODD as JsonObject)).toBe(true);
});

it('gives a class to a kind that is named like a global', () => {
  const exports = loadModule(path.join(cwd, 'imports', 'example.org.ts'));
  const kinds = ['Object', 'Symbol', 'ExampleJSON', 'MyKind'].map(
    (name) => new exports[name](Testing.chart(), 'a').kind,
  );
  expect(kinds).toEqual(['Object', 'Symbol', 'JSON', 'my-kind']);
});
