import type { FieldPath, JsonObject } from '../../../src/core/json';
import { manifestOf } from '../../../src/core/manifest';
import { catalogFor } from '../../../src/kubernetes/catalog';
import { definitionOfCrd } from '../../../src/kubernetes/crd';
import { validateObject, type Violation } from '../../../src/kubernetes/validate';
import { output } from '../../support/run';
import { PROJECT } from '../../support/files';
import { sampleCrd } from '../../support/schema-differential';

const catalog = catalogFor([]);
const texts = (violations: Violation[]) =>
  violations.map(({ message, hint }) => (hint ? `${message} ${hint}` : message));

function bundled(apiVersion: string, kind: string, fields: object, unknown?: FieldPath[]) {
  const { id, version, body } = manifestOf(
    { apiVersion, kind, metadata: { name: 'a' }, ...fields },
    { locate: () => undefined },
  );
  const definition = catalog.get(id)!;
  return validateObject(
    body,
    definition,
    definition.versions.find(({ name }) => name === version)!,
    unknown,
  );
}

function custom(schema: object, spec: unknown, unknown?: FieldPath[]) {
  const definition = definitionOfCrd(sampleCrd({ type: 'object', properties: { spec: schema } })).definition!;
  const body = { apiVersion: 'example.com/v1', kind: 'Sample', metadata: { name: 'a' }, spec } as JsonObject;
  return validateObject(body, definition, definition.versions[0]!, unknown);
}

const chartRef = { kind: 'OCIRepository', name: 'a' };
const release = (spec: object) =>
  bundled('helm.toolkit.fluxcd.io/v2', 'HelmRelease', { spec: { interval: '5m', chartRef, ...spec } });
const [text, integer] = [{ type: 'string' }, { type: 'integer' }];
const pair = { type: 'object', properties: { a: integer, b: integer } };
const ruled = (schema: object, ...rules: object[]) => ({ ...schema, 'x-kubernetes-validations': rules });

describe('messages', () => {
  test.each([
    [{ interval: '2d' }, 'spec.interval must be a duration such as 30s or 5m, not "2d". Write 48h.'],
    [{ interval: '5 minutes' }, 'spec.interval must be a duration such as 30s or 5m, not "5 minutes". Write 5m.'],
    [{ timeout: 5 }, 'spec.timeout must be a string, not 5. Give it a unit, as in 5s or 5m.'],
    [{ interval: null }, 'spec.interval is required.'],
    [{ timout: '1m' }, 'spec.timout is not a known field. Did you mean "timeout"?'],
    [{ version: '1.x' }, 'spec.version is not a known field. Did you mean spec.chart.spec.version?'],
    [{ suspend: 'true' }, 'spec.suspend must be true or false, not "true". Write it without quotes.'],
    [{ dependsOn: { name: 'a' } }, 'spec.dependsOn must be a list, not an object. Make it a list of one item.'],
    [
      { install: { crds: 'skip' } },
      'spec.install.crds must be "Skip", "Create" or "CreateReplace", not "skip". Did you mean "Skip"?',
    ],
    [{ releaseName: 'a'.repeat(54) }, 'spec.releaseName must have at most 53 characters, not 54.'],
    [{ chartRef: null }, 'spec: either chart or chartRef must be set.'],
    [
      { chart: { spec: { chart: 'a', sourceRef: { kind: 'Bucket', name: 'a' } } } },
      'spec: either chart or chartRef must be set.',
    ],
  ])('a HelmRelease with %j', (spec, expected) => {
    expect(texts(release(spec))).toEqual([expected]);
  });

  test('all faults are reported at once, each with its type and field', () => {
    expect(release({ interval: '2d', chartRef: null, extra: 1 }).map(({ type, field }) => [type, field])).toEqual([
      ['invalid-value', ['spec', 'interval']],
      ['unknown-field', ['spec', 'extra']],
      ['failed-rule', ['spec']],
    ]);
  });

  test('alternatives are named by their fields', () => {
    const schema = { ...pair, oneOf: [{ required: ['a'] }, { required: ['b'] }] };
    expect(texts(custom(schema, {}))).toEqual(['spec needs exactly one of a or b.']);
    expect(texts(custom(schema, { a: 1, b: 1 }))).toEqual(['spec may have only one of a and b.']);
  });

  test('a repeated item of a list-map is named with the first', () => {
    const schema = { type: 'array', items: pair, 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['a'] };
    expect(texts(custom(schema, [{ a: 1 }, { a: 2 }, { a: 1, b: 1 }]))).toEqual([
      'spec[2] has the same a as item 0 (1); each must differ.',
    ]);
  });

  test("a Secret's values are never quoted, also where one is embedded", () => {
    const secret = bundled('v1', 'Secret', { data: { a: 'hunter2' }, stringData: { b: 1234 }, immutable: 'hunter2' });
    expect(texts(secret)).toEqual([
      'data.a must be base64.',
      'stringData.b must be a string, not a number.',
      'immutable must be true or false.',
    ]);

    const word = ruled({ ...text, pattern: '^a' }, { rule: 'false', message: 'no', messageExpression: 'self' });
    const schema = { type: 'object', 'x-kubernetes-embedded-resource': true, properties: { word } };
    expect(texts(custom(schema, { word: 'hunter2', apiVersion: 'v1', kind: 'Secret' }))).toEqual([
      'spec.word must match ^a.',
      'spec.word: no.',
    ]);
  });
});

describe('built-in kinds', () => {
  const pod = (container: object, more: object = {}) =>
    texts(bundled('v1', 'Pod', { spec: { containers: [{ name: 'a', image: 'a', ...container }] }, ...more }));

  test('null and an empty enum are unset, and a quantity may be a number', () => {
    expect(pod({ ports: null, imagePullPolicy: '', resources: { limits: { cpu: 0.5, memory: ' 1Gi' } } })).toEqual([]);
  });

  test('a malformed quantity gets the spelling that was meant', () => {
    expect(pod({ resources: { limits: { memory: '512MB' } } })).toEqual([
      'spec.containers[0].resources.limits.memory must be a quantity such as 500m, 2 or 128Mi, not "512MB". Write 512Mi (powers of 1024) or 512M (powers of 1000).',
    ]);
  });

  test('a status is decoded, and held to no enum', () => {
    expect(pod({}, { status: { phase: 'Novel', conditions: [{}] } })).toEqual([]);
    expect(pod({}, { status: { phase: 1 } })).toEqual(['status.phase must be a string, not 1. Put it in quotes.']);
  });
});

describe('rules', () => {
  test('a failure stands at fieldPath, with the text of messageExpression', () => {
    const rule = { rule: 'self.a < 2', fieldPath: "['a']", messageExpression: "'a is ' + string(self.a)" };
    expect(custom(ruled(pair, rule), { a: 3 })).toEqual([
      { type: 'failed-rule', field: ['spec', 'a'], message: 'spec.a: a is 3.' },
    ]);
  });

  test('an error in a rule refuses the object, as on the server', () => {
    expect(texts(custom(ruled(pair, { rule: 'self.a < 2' }), {}))).toEqual([
      'spec breaks a rule of its CRD, which fails because a is not set. The rule: self.a < 2',
    ]);
  });

  test.each([
    ['self.novel()', 'the function novel() is not known'],
    ['self.novel() || self.b > 0', 'the function novel() is not known'],
    ["'a'.reverse() == 'a'", 'reverse() does not take string'],
    ['authorizer.x', 'the name authorizer is not known'],
    ['self.a <', 'unexpected end at column 9'],
    ['self.a', 'it does not give true or false'],
    ['lists.range(9000000000).size() > 0', 'it takes too many steps'],
  ])('%s is unchecked, never passed', (rule, reason) => {
    expect(custom(ruled(pair, { rule }), { a: 1 })).toMatchObject([
      { type: 'unchecked-rule', message: `A rule on spec was not checked: ${reason}.` },
    ]);
  });

  test('a name that the server generates is not held against a rule', () => {
    const definition = definitionOfCrd(
      sampleCrd(ruled({ type: 'object' }, { rule: "self.metadata.name.startsWith('a')" })),
    ).definition!;
    expect(validateObject({ metadata: { generateName: 'a' } }, definition, definition.versions[0]!)).toEqual([]);
  });
});

describe('unknown values', () => {
  const a = [['spec', 'a']];

  test.each([
    ['its type', pair],
    ['a rule', ruled(pair, { rule: 'self.a > self.b' })],
    ['a rule on its presence', ruled(pair, { rule: '!has(self.a)' })],
    ['oneOf', { ...pair, oneOf: [{ properties: { a: { enum: [1] } } }, { properties: { a: { enum: [2] } } }] }],
    [
      'oneOf that it would meet twice',
      { ...pair, oneOf: [{ properties: { a: { minimum: 5 } } }, { required: ['b'] }] },
    ],
    ['not', { ...pair, not: { properties: { a: { minimum: 5 } } } }],
    ['an enum around it', { type: 'object', 'x-kubernetes-preserve-unknown-fields': true, enum: [{ a: 1, b: 1 }] }],
  ])('are not blamed by %s', (_, schema) => {
    expect(custom(schema, { a: '${A}', b: 1 })).not.toEqual([]);
    expect(custom(schema, { a: '${A}', b: 1 }, a)).toEqual([]);
  });

  test('do not count as duplicates', () => {
    const schema = { type: 'array', items: text, 'x-kubernetes-list-type': 'set' };
    expect(
      custom(
        schema,
        ['${A}', '${A}', 'a', 'a'],
        [
          ['spec', 0],
          ['spec', 1],
        ],
      ).map(({ field }) => field),
    ).toEqual([['spec', 3]]);
  });

  test('hide no fault that does not depend on them', () => {
    const schema = ruled(pair, { rule: 'self.a > 0 && self.b > 1', message: 'too small' });
    expect(texts(custom(schema, { a: '${A}', b: 1, zone: '${Z}' }, [...a, ['spec', 'zone']]))).toEqual([
      'spec.zone is not a known field.',
      'spec: too small.',
    ]);
  });
});

test('defaults and dropped nulls never reach the body, and `__proto__` is a key like any other', () => {
  const json = '{"a":null,"__proto__":"x"}';
  const schema = JSON.parse(
    '{"type":"object","required":["b","__proto__"],"properties":{"a":{"type":"string"},"b":{"type":"integer","default":1},"__proto__":{"type":"string"}}}',
  );
  const spec = Object.freeze(JSON.parse(json));
  expect(custom(schema, spec)).toEqual([]);
  expect(JSON.stringify(spec)).toBe(json);
});

test("judging Flux's objects does not load CEL's function library", async () => {
  const script = `
    const { validateObject } = require('./src/kubernetes/validate');
    const kinds = require('./src/kubernetes/catalog').catalogFor([]).all();
    const specs = { HelmRelease: { chartRef: { kind: 'OCIRepository', name: 'a' } }, OCIRepository: { url: 'oci://a/b' } };
    for (const [kind, spec] of Object.entries(specs)) {
      const definition = kinds.find((x) => x.kind === kind);
      const body = { metadata: { name: 'a' }, spec: { interval: '1h30m', timeout: '5m', ...spec } };
      console.log(validateObject(body, definition, definition.versions.find((x) => x.storage)));
    }
    console.log(Object.keys(require.cache).filter((file) => /cel.library/.test(file)));`;
  expect(await output(process.execPath, ['-r', 'tsx/cjs', '-e', script], { cwd: PROJECT })).toBe('[]\n[]\n[]\n');
});
