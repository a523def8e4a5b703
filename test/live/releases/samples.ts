import * as fc from 'fast-check';
import { stringify } from 'yaml';

/** A release's spec, with the fields of its chart under `chart`, and the data of the ConfigMap that has its name. */
export interface Sample {
  chart?: object;
  given?: Record<string, string>;
  [field: string]: unknown;
}

const extra = (...objects: object[]) => ({ values: { extra: objects.map((object) => stringify(object)) } });
const map = (name: string, metadata = {}, rest = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: `{{ .Release.Name }}-${name}`, ...metadata },
  ...rest,
});
const patched = (patch: object, target: object = { kind: 'ConfigMap' }) => ({
  kustomize: { patches: [{ target, patch: stringify(patch) }] },
});
const files = (...names: string[]) => names.map((name) => `./charts/mirror/${name}.yaml`);

export const SAMPLES: Record<string, Sample> = {
  plain: {},
  elsewhere: { targetNamespace: 'depot' },
  named: { releaseName: 'other', targetNamespace: 'depot', storageNamespace: 'depot' },
  [`long-${'x'.repeat(52)}`]: {},
  'values-files': { chart: { valuesFiles: files('values-large') } },
  'values-files-both': { chart: { valuesFiles: files('values', 'values-large') }, values: { c: null } },
  'values-file-missing': { chart: { valuesFiles: files('values', 'none') } },
  'values-file-ignored': { chart: { valuesFiles: files('none', 'values-large'), ignoreMissingValuesFiles: true } },
  'values-files-all-ignored': { chart: { valuesFiles: files('none'), ignoreMissingValuesFiles: true } },
  numbers: { values: { large: 12345678, huge: 1e21, part: { enabled: true, size: 1.5 } } },
  subchart: { values: { global: { zone: 'a' }, part: { enabled: true, size: null } } },
  'common-metadata': { commonMetadata: { labels: { shared: 'common', team: 'a' }, annotations: { note: 'b' } } },
  'post-renderers': {
    postRenderers: [
      patched([{ op: 'add', path: '/data/added', value: 'first' }]),
      patched({ kind: 'ConfigMap', metadata: { name: '_', labels: { app: null } }, data: { added: 'second' } }),
    ],
  },
  'post-renderer-deletes': { postRenderers: [patched({ $patch: 'delete', kind: 'Any', metadata: { name: '_' } })] },
  'post-renderer-idle': { postRenderers: [patched([{ op: 'remove', path: '/none' }], { kind: 'Service' })] },
  'post-renderer-fails': { postRenderers: [patched([{ op: 'remove', path: '/none' }])] },
  'post-renderer-adds-nothing': { postRenderers: [patched([{ op: 'add', path: '/none/below', value: 'a' }])] },
  'no-hooks': { install: { disableHooks: true }, upgrade: { disableHooks: true } },
  crds: { chart: { chart: './charts/made' } },
  'crds-skipped': { chart: { chart: './charts/skipped' }, install: { crds: 'Skip' } },
  'other-namespace': extra(map('far', { namespace: 'depot' })),
  'missing-namespace': extra(map('far', { namespace: 'nowhere' })),
  list: extra({ apiVersion: 'v1', kind: 'List', items: [map('first'), map('second')] }),
  twice: extra(map('same'), map('same')),
  'unknown-hook': extra(map('odd', { annotations: { 'helm.sh/hook': 'crd-install' } })),
  'local-config': extra(map('local', { annotations: { 'config.kubernetes.io/local-config': 'true' } })),
  'unknown-field': extra(map('odd', {}, { datum: { a: 'b' } })),
  'unknown-field-client': { ...extra(map('odd', {}, { datum: { a: 'b' } })), install: { serverSideApply: false } },
  'number-in-data': extra(map('odd', {}, { data: { a: 1 } })),
  'flag-in-label': extra(map('odd', { labels: { a: true } })),
  'number-in-annotation': extra(map('odd', { annotations: { a: 1 } })),
  'null-in-label': extra(map('odd', { labels: { a: null } })),
  'null-labels': extra(map('odd', { labels: null, annotations: null })),
  'old-uid': extra(map('odd', { uid: '0b9c8f0e-4b1f-4a51-9d0c-0c6a4d0e2a11' })),
  'bad-name': extra(map('Odd_name')),
  'no-name': extra({ apiVersion: 'v1', kind: 'ConfigMap' }),
  'no-kind': extra({ metadata: { name: 'odd' } }),
  'removed-version': extra({ apiVersion: 'policy/v1beta1', kind: 'PodDisruptionBudget', metadata: { name: 'odd' } }),
  'only-a-comment': { values: { extra: ['# Nothing.'] } },
  'repeated-key': { values: { extra: [`${stringify(map('odd'))}data:\n  a: b\n  a: c\n`] } },
  'bad-yaml': { values: { extra: ['a: b: c'] } },
  required: { values: { extra: ['{{ required "Set it" .Values.none }}'] } },
  schema: { values: { count: 'many' } },
  'schema-off': { values: { count: 'many' }, install: { disableSchemaValidation: true } },
  future: { chart: { chart: './charts/future' } },
  'no-chart': { chart: { chart: './charts/none' } },
  'missing-key': { given: { other: '' }, valuesFrom: [{ kind: 'ConfigMap', name: 'missing-key' }] },
  'optional-key': { given: { other: '' }, valuesFrom: [{ kind: 'ConfigMap', name: 'optional-key', optional: true }] },
};

const key = fc.constantFrom('a', 'b', 'c');
const { values } = fc.letrec((tie) => ({
  values: fc.dictionary(key, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom('x', 'yes', '', 0, 7, true, null, [], ['y', { a: 1 }]),
    tie('values'),
  ),
}));
const reference = fc.oneof(
  fc.record({ text: values.map((each) => stringify(each)) }),
  fc.record({
    targetPath: fc.constantFrom('a', 'a.b', 'a.c[1]', 'b.c', 'c[0].a', 'c.a.b', 'a\\.b'),
    text: fc.constantFrom(
      'x',
      '7',
      '007',
      '1.5',
      'true',
      'null',
      '"7"',
      "'x,y'",
      'x,y',
      'x,c=1',
      'x\\,y',
      '{x,7}',
      'x\n',
    ),
  }),
  // Helm drops empty text for a new item of a list, which we do not follow.
  fc.record({ targetPath: fc.constantFrom('a', 'a.b'), text: fc.constant('') }),
);

/** Releases whose values come from the chart, from ConfigMaps and from the spec at once. */
export function randomSamples(count: number, seed: number): Record<string, Sample> {
  const drawn = fc.sample(fc.tuple(fc.array(reference, { maxLength: 3 }), values), { numRuns: count, seed });
  const samples = drawn.map(([references, inline], index) => {
    const name = `random-${index}`;
    const given = Object.fromEntries(references.map(({ text }, at) => [`key-${at}`, text]));
    const valuesFrom = references.map(({ targetPath }: { text: string; targetPath?: string }, at) => ({
      kind: 'ConfigMap',
      name,
      valuesKey: `key-${at}`,
      targetPath,
    }));
    return [name, { given, valuesFrom, values: inline }];
  });
  return Object.fromEntries(samples);
}
