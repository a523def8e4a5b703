import type { JsonObject, JsonValue } from '../../../src/core/json';
import { startApiServer, type ApiServer } from '../../support/api-server';
import {
  compareVerdicts,
  FULL,
  generateObjects,
  installCrds,
  sampleCrd,
  sampleOf,
  SEED,
  type Served,
} from '../../support/schema-differential';
import { Dice, FORMAT_SAMPLES } from '../../support/schema-values';

const text = { type: 'string' };
const integer = { type: 'integer' };
const number = { type: 'number' };
const open = { 'x-kubernetes-preserve-unknown-fields': true };
const intOrString = { 'x-kubernetes-int-or-string': true };
const object = (properties: object, more: object = {}) => ({ type: 'object', properties, ...more });
const map = (additionalProperties: object | boolean, more: object = {}) => ({
  type: 'object',
  additionalProperties,
  ...more,
});
const list = (items: object, more: object = {}) => ({ type: 'array', items, maxItems: 8, ...more });
const rules = (...all: (string | object)[]) => ({
  'x-kubernetes-validations': all.map((rule) => (typeof rule === 'string' ? { rule } : rule)),
});
const set = { 'x-kubernetes-list-type': 'set' };
const keyed = (...keys: string[]) => ({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': keys });
const embedded = { 'x-kubernetes-embedded-resource': true };
const pod = { apiVersion: 'v1', kind: 'Pod' };
const pair = { a: integer, b: integer };
const ports = list(
  object({ port: integer, protocol: { ...text, default: 'TCP' }, n: integer }, { required: ['port'] }),
  keyed('port', 'protocol'),
);

/** Each schema is tried with these values, and with its own. */
const COMMON: JsonValue[] = [
  ...[null, true, '', 'a', '1', 0, 1, 2, -1, 0.5, 1.5, 1.0000000001, 2 ** 31, 2n ** 63n - 1n, 2n ** 63n, 1e30],
  ...[[], [null], [1], [1, 1], ['a', 'a'], [{}], [{ z: 1 }], [[1], [1]]],
  ...([{}, { a: 1 }, { a: null }, { a: 1, b: 2 }, { z: null }, { z: { y: 1 } }] as JsonValue[]),
];

const CASES: Record<string, [object, ...JsonValue[]]> = {
  boolean: [{ type: 'boolean' }],
  int32: [{ ...integer, format: 'int32' }],
  float: [{ ...number, format: 'float' }, 1e300],
  nullable: [{ ...text, nullable: true }],
  nullableEnum: [{ ...text, nullable: true, enum: ['a', null] }],
  numberEnum: [{ ...number, enum: [1, 0.5] }],
  mixedEnum: [{ ...intOrString, enum: ['a', 2] }, 97],
  objectEnum: [object(pair, { enum: [{ a: 1 }] })],
  lengths: [{ ...text, minLength: 2, maxLength: 3 }, '😀', '😀😀😀', 'abcd', 'é'],
  fractionalBounds: [{ ...number, minimum: 0.5, maximum: 1.5 }, 0.4],
  exclusiveBounds: [
    { ...number, minimum: -1.5, maximum: 2.5, exclusiveMinimum: true, exclusiveMaximum: true },
    2.5,
    -1.2,
  ],
  multipleOfTwo: [{ ...number, multipleOf: 2 }, -4, 4.5],
  multipleOfTenth: [{ ...number, multipleOf: 0.1 }, 0.3, 0.7, -0.3, 0.35, 1.1],
  multipleOfOneAndHalf: [{ ...number, multipleOf: 1.5 }, 3, 4.5],
  intOrString: [{ ...intOrString, anyOf: [integer, text], pattern: '^\\d+%$', minimum: 1 }, '5%'],
  intOrStringWithFormat: [{ ...intOrString, format: 'duration' }, '5m'],
  listForFormat: [{ ...text, format: 'date' }],
  unknownFormat: [{ ...text, format: 'url' }],
  shortName: [{ ...text, format: 'k8s-short-name' }, 'A_'],
  caseInsensitive: [{ ...text, pattern: '^(?i)(red)$' }, 'RED', 'red\n'],
  posixClass: [{ ...text, pattern: '\\A[[:alpha:]]\\pL\\z' }, 'aé', 'éa'],
  dotAndSpace: [{ ...text, pattern: '^.\\s$' }, '\r ', '😀\t', 'a\v', 'a\u00a0', '\n '],
  sizes: [list(integer, { minItems: 1, maxItems: 1 })],
  nullableItems: [list({ ...integer, nullable: true }), [null, null]],
  defaultItems: [list({ ...integer, default: 1 }, set), [1, null], [2, null]],
  setOfLists: [list(list(integer), set), [[1], [2]]],
  setOfObjects: [
    list(object(pair, { 'x-kubernetes-map-type': 'atomic' }), set),
    [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
    ],
    [{}, { a: null }],
  ],
  listMap: [
    ports,
    [{ port: 1 }, { port: 1, protocol: 'TCP' }],
    [{ port: 1 }, { port: 1, protocol: 'UDP' }],
    [{ port: 1 }, 1],
  ],
  properties: [map(integer, { minProperties: 1, maxProperties: 1 })],
  defaultValues: [map({ ...integer, default: 1 }, { minProperties: 1 })],
  anyValues: [map(true)],
  anyValuesBesideFields: [object(pair, { additionalProperties: true })],
  noValues: [map(false)],
  emptyObject: [{ type: 'object' }],
  untyped: [open],
  openObject: [object({ z: object(pair) }, open)],
  openList: [list(object(pair), open)],
  requiredOpen: [object({ a: open }, { required: ['a'] })],
  requiredNullable: [object({ a: { ...integer, nullable: true } }, { required: ['a'] })],
  requiredDefault: [object({ a: { ...integer, default: 1 } }, { required: ['a'] })],
  nestedDefaults: [
    object({ ...pair, c: object({ d: { ...integer, default: 1 } }, { default: {} }) }, rules('self.c.d == 1')),
    { c: { d: 2 } },
    { c: null },
  ],
  oneOf: [object(pair, { oneOf: [{ required: ['a'] }, { required: ['b'] }] })],
  oneOfAfterDefaults: [
    object({ a: integer, b: { ...integer, default: 1 } }, { oneOf: [{ required: ['a'] }, { required: ['b'] }] }),
  ],
  anyOf: [{ ...text, anyOf: [{ format: 'ipv4' }, { format: 'ipv6' }] }, '::1', '1.2.3.4'],
  formatInBranch: [{ ...intOrString, oneOf: [{ format: 'ipv4' }, { pattern: '^a$' }] }, '1.2.3.4'],
  allOf: [object(pair, { allOf: [{ properties: { a: { minimum: 2 } } }, { maxProperties: 1 }] }), { a: 2 }],
  not: [list(integer, { not: { items: { enum: [1] } } }), [2]],
  embedded: [
    { type: 'object', ...open, ...embedded },
    ...([
      pod,
      { kind: 'Pod' },
      { ...pod, kind: 'a_b' },
      { ...pod, kind: '' },
      { ...pod, kind: 1 },
      { ...pod, kind: null },
    ] as JsonValue[]),
    ...['a/b/c', '/', 'a/', ''].map((apiVersion) => ({ ...pod, apiVersion })),
    ...(
      [
        null,
        1,
        { name: 'A:b' },
        { name: 'a/b' },
        { nme: 'a' },
        { namespace: 'A' },
        { labels: { a: 1 } },
        { labels: { 'a b': '' } },
      ] as JsonValue[]
    ).map((metadata) => ({ ...pod, metadata })),
  ],
  embeddedClosed: [
    object(
      { spec: object(pair), metadata: object({ name: { ...text, maxLength: 3 } }) },
      { ...embedded, ...rules("self.kind == 'Pod' && !has(self.metadata.generateName)") },
    ),
    ...([{}, { name: 'abcd' }, { labels: { a: 'b' } }, { generateName: 'a' }] as JsonValue[]).map((metadata) => ({
      ...pod,
      metadata,
    })),
    pod,
    { ...pod, extra: 1 },
  ],
  ruleOnMissingField: [object(pair, rules('self.a < 2'))],
  errorAbsorbed: [object(pair, rules('self.b > 5 || self.a == 1', '!(self.b > 5 && self.a == 2)'))],
  nullIsAbsent: [object({ a: { ...integer, nullable: true } }, rules('!has(self.a)'))],
  nullInMap: [map({ ...integer, nullable: true }, rules("!('a' in self) || self['a'] > 0"))],
  nullInList: [list({ ...integer, nullable: true }, rules('self.all(x, x + 1 > 0)'))],
  oldSelf: [{ ...integer, ...rules('self > oldSelf && self > 1', '[1].all(oldSelf, oldSelf != self)') }],
  optionalOldSelf: [{ ...integer, ...rules({ rule: 'oldSelf.hasValue() || self > 1', optionalOldSelf: true }) }],
  dynamicType: [{ ...intOrString, maxLength: 8, ...rules("type(self) == string ? self.endsWith('a') : self > 0") }],
  wrongOverload: [{ ...intOrString, maxLength: 8, ...rules("self.startsWith('a')") }],
  wrongComparison: [{ ...intOrString, ...rules('self < 2') }],
  mixedEquality: [{ ...intOrString, maxLength: 8, ...rules("self != 1 && self != 'a'") }],
  doubles: [{ ...number, ...rules('self / 2.0 != 0.5', 'type(self) == double') }],
  overflow: [{ ...integer, ...rules('self + 1 != 0', '4 / self != 4') }],
  escapedNames: [
    object(
      Object.fromEntries(['a-b', 'a.b', 'a/b', 'a__b', 'namespace', 'if'].map((name) => [name, integer])),
      rules(
        '!has(self.a__dash__b) && !has(self.a__dot__b) && !has(self.a__slash__b)',
        '!has(self.a__underscores__b) && !has(self.__namespace__) && !has(self.if)',
      ),
    ),
    ...['a-b', 'a.b', 'a/b', 'a__b', 'namespace', 'if'].map((name) => ({ [name]: 1 })),
  ],
  unescapedKeys: [map(integer, rules('!has(self.a__dash__b)')), { 'a-b': 1 }, { a__dash__b: 1 }],
  setEquality: [
    list(integer, { ...set, ...rules('self == [1, 2] || self + [3, 1] == [3, 1] || [4, 5] == self') }),
    [2, 1],
    [1, 3],
    [5, 4],
    [4, 5],
  ],
  listMapEquality: [
    map(ports, rules("self['x'] == self['y']")),
    { x: [{ port: 1 }, { port: 2 }], y: [{ port: 2 }, { port: 1 }] },
    { x: [{ port: 1 }], y: [{ port: 1, n: 1 }] },
  ],
  listMapMerge: [
    map(ports, rules("(self['x'] + self['y']).size() == 1")),
    { x: [{ port: 1 }], y: [{ port: 1, n: 1 }] },
    { x: [{ port: 1 }], y: [{ port: 2 }] },
  ],
  objectEquality: [
    list(object({ ...pair, any: open }, open), rules('size(self) < 2 || self[0] != self[1]')),
    ...([
      [{ a: 1 }, { a: 1 }],
      [{ a: 1 }, { b: 1 }],
      [{ z: 1 }, { z: 2 }],
      [{ z: 1 }, { a: 1 }],
      [{ z: [1] }, { z: [1] }],
      [{ any: [1] }, { any: [1] }],
      [{ any: 1 }, { any: 'a' }],
    ] as JsonValue[]),
  ],
  durations: [
    { ...text, format: 'duration', ...rules("self >= duration('24h')") },
    '2d',
    '1 week',
    '23h',
    '1 day -2h',
    'P1D',
  ],
  times: [
    { ...text, format: 'date-time', ...rules("self > timestamp('2000-01-01T00:00:00Z')") },
    '2000-01-01T00:30:00+01:00',
    '2001-01-01T00:00:00Z',
    '2001-01-01t00:00:00z',
  ],
  dates: [{ ...text, format: 'date', ...rules('self.getDayOfWeek() == 4') }, '2024-02-29', '2024-03-01'],
  bytes: [{ ...text, format: 'byte', ...rules('size(self) == 3') }, 'YWJj', 'YQ==', '+/+/'],
};

const FORMATS = Object.keys(FORMAT_SAMPLES);
const scale = { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' };
const counted = object({ replicas: open });

let server: ApiServer;
let kinds: Record<'keywords' | 'formats' | 'withStatus' | 'withScale', Served>;

beforeAll(async () => {
  server = await startApiServer();
  const named = object({ name: { ...text, maxLength: 6, ...rules("self != 'bad'") } });
  const status = object({ a: { ...integer, default: 1, ...rules('self > 0') }, b: integer }, { default: {} });
  const crds = {
    keywords: sampleCrd(object(Object.fromEntries(Object.entries(CASES).map(([name, [schema]]) => [name, schema])))),
    formats: sampleCrd(object(Object.fromEntries(FORMATS.map((format) => [format, { ...text, format }])))),
    withStatus: sampleCrd(
      object({ metadata: named, status }, rules('!has(self.status)', "self.metadata.name != 'worse'")),
      { status: {} },
    ),
    withScale: sampleCrd(object({ spec: counted, status: counted }, open), { scale }),
  };
  const served = await installCrds(server, Object.values(crds));
  kinds = Object.fromEntries(Object.keys(crds).map((name, i) => [name, served[i]])) as typeof kinds;
});
afterAll(() => server?.stop());

async function expectSameVerdicts(samples: Iterable<[Served, JsonObject]>) {
  const { falseRejections, missed, unchecked, accepted, objects } = await compareVerdicts(server, samples);
  expect({ falseRejections, missed, unchecked }).toEqual({ falseRejections: [], missed: [], unchecked: [] });
  expect(accepted).toBeGreaterThan(0);
  expect(accepted).toBeLessThan(objects);
}

const samplesOf = (kind: Served, all: object[]) =>
  all.map((fields): [Served, JsonObject] => [kind, sampleOf(kind, fields)]);

test.each(Object.entries(CASES))('the verdicts agree on %s', async (name, [, ...own]) => {
  await expectSameVerdicts(
    samplesOf(kinds.keywords, [{ extra: 1 }, ...[...COMMON, ...own].map((value) => ({ [name]: value }))]),
  );
});

test.each(FORMATS)('the verdicts agree on near misses of the format %s', async (format) => {
  const dice = new Dice(SEED);
  const valid = FORMAT_SAMPLES[format]!;
  const near = Array.from({ length: FULL ? 600 : 30 }, () => dice.misspell(dice.pick(valid)));
  const values = [1, '', ...valid, ...near.map((value) => (dice.chance(0.3) ? dice.misspell(value) : value))];
  await expectSameVerdicts(
    samplesOf(
      kinds.formats,
      values.map((value) => ({ [format]: value })),
    ),
  );
});

test('a status that the server drops only has to be free of unknown fields', async () => {
  const statuses = [...COMMON, { a: 0 }, { a: 'x' }, { a: { b: 1 } }].map((status) => ({ status }));
  const names = ['good', 'bad', 'worse', 'too-long'].map((name) => ({ metadata: { name, labels: { a: 'b' } } }));
  await expectSameVerdicts(samplesOf(kinds.withStatus, [...statuses, ...names]));
});

test('the scale subresource holds replica counts to its own limits', async () => {
  const all = COMMON.flatMap((value) => [
    { spec: { replicas: value } },
    { status: { replicas: value } },
    { spec: value },
  ]);
  await expectSameVerdicts(samplesOf(kinds.withScale, all));
});

test('the verdicts agree on objects generated from these schemas', async () => {
  await expectSameVerdicts(generateObjects(Object.values(kinds), FULL ? 10_000 : 300));
});
