import fc from 'fast-check';
import { fieldChanges } from '../../../src/analysis/changes/fields';
import { jsonEquals, type JsonObject, type JsonValue } from '../../../src/core/json';
import { manifestOf } from '../../../src/core/manifest';
import { NO_ORIGIN } from '../../../src/core/origin';
import { compare, configMap, object } from './clusters';

const between = (before: JsonObject, after: JsonObject) =>
  fieldChanges(manifestOf(before, NO_ORIGIN), manifestOf(after, NO_ORIGIN));
const secret = (rest: JsonObject) => object('v1', 'Secret', 'shop/login', rest);

test('keys are added, removed and changed, in whatever order they are written', () => {
  expect(between({ spec: { a: 1, b: null, c: 'x' } }, { spec: { 'd.e': [], c: 'x', a: '1' } })).toEqual([
    { field: 'spec.a', change: 'changed', before: 1, after: '1' },
    { field: 'spec.b', change: 'removed', before: null },
    { field: 'spec["d.e"]', change: 'added', after: [] },
  ]);
});

test('named items are matched by name, so an insertion changes no other', () => {
  const [app, proxy] = [
    { name: 'app', image: 'app:1' },
    { name: 'proxy', image: 'proxy:1' },
  ];
  expect(between({ containers: [app] }, { containers: [proxy, { ...app, image: 'app:2' }] })).toEqual([
    { field: 'containers[0]', item: 'proxy', change: 'added', after: proxy },
    { field: 'containers[1].image', item: 'app', change: 'changed', before: 'app:1', after: 'app:2' },
  ]);
  expect(between({ containers: [app, proxy] }, { containers: [proxy, app] })).toEqual([
    { field: 'containers', change: 'reordered', before: ['app', 'proxy'], after: ['proxy', 'app'] },
  ]);
});

test('other items are aligned by value', () => {
  expect(between({ args: ['-a', '-b=1', '-c', '-d'] }, { args: ['-v', '-a', '-b=2', '-c'] })).toEqual([
    { field: 'args[0]', change: 'added', after: '-v' },
    { field: 'args[2]', change: 'changed', before: '-b=1', after: '-b=2' },
    { field: 'args[3]', change: 'removed', before: '-d' },
  ]);
});

test('there is a change exactly when the values differ', () => {
  const { value } = fc.letrec<{ value: JsonValue }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom<JsonValue>('a', 'b', 1, '1', null),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom('name', 'port', '__proto__'), tie('value')),
    ),
  }));
  const property = fc.property(value, value, (a, b) => (between({ a }, { a: b }).length === 0) === jsonEquals(a, b));
  fc.assert(property, { seed: 7, numRuns: 2000 });
});

describe('secrets', () => {
  test("a Secret's keys are named and its values are not", () => {
    const before = secret({ stringData: { user: 'old-user', gone: 'old-token' } });
    expect(between(before, secret({ stringData: { user: 'new-user' }, data: { key: 'bmV3' } }))).toEqual([
      { field: 'data', change: 'added', after: { key: '(masked)' } },
      { field: 'stringData.gone', change: 'removed', masked: true },
      { field: 'stringData.user', change: 'changed', masked: true },
    ]);
  });

  test("a copy of a Secret's value is masked in any object, and a short value masks nothing", () => {
    const state = (password: string, image: string) => ({
      web: [
        secret({ data: { password: btoa(password) }, stringData: { user: 'app' } }),
        configMap('shop/db', { encoded: btoa(password), url: `db://app:${password}@host`, image }),
      ],
    });
    const { changes } = compare(state('correct-horse-1', 'app:1'), state('correct-horse-2', 'app:2'));
    expect(changes[0]?.fields).toEqual([
      { field: 'data.encoded', change: 'changed', masked: true },
      { field: 'data.image', change: 'changed', before: 'app:1', after: 'app:2' },
      { field: 'data.url', change: 'changed', masked: true },
    ]);
  });

  test('data and stringData are two spellings of the same', () => {
    const [encoded, plain] = [secret({ data: { user: btoa('admin') } }), secret({ stringData: { user: 'admin' } })];
    expect([...between(encoded, plain), ...between(plain, encoded)]).toEqual([]);
  });

  test("SOPS's bookkeeping is no change, and its ciphertext is not shown", () => {
    const encrypted = (text: string, mac: string) => ({
      kind: 'ConfigMap',
      data: { a: `ENC[AES256_GCM,data:${text}]` },
      sops: { mac },
    });
    expect(between(encrypted('x', '1'), encrypted('x', '2'))).toEqual([]);
    expect(between(encrypted('x', '1'), encrypted('y', '2'))).toEqual([
      { field: 'data.a', change: 'changed', masked: true },
    ]);
  });

  test.each<[string, (value: string) => JsonObject]>([
    ['a misspelt field', (value) => secret({ stringdata: { value } })],
    ['malformed data', (value) => secret({ stringData: [{ name: value }] })],
    [
      "kubectl's annotation",
      (value) => secret({ metadata: { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': value } } }),
    ],
    ['Helm values', (value) => ({ spec: { values: { extraObjects: [secret({ data: { value } })] } } })],
    ['a patch', (value) => ({ spec: { patches: [{ patch: `kind: Secret\ndata:\n  a: ${value}\n` }] } })],
    [
      'a JSON patch',
      (value) => ({ spec: { patches: [{ target: { kind: 'Secret' }, patch: `[{"value": "${value}"}]` }] } }),
    ],
  ])('a secret in %s is masked when it changes, comes and goes', (_, make) => {
    const all = [between(make('hunter1'), make('hunter2')), between({}, make('hunter1')), between(make('hunter1'), {})];
    expect(all.map((found) => found.length > 0)).toEqual([true, true, true]);
    expect(JSON.stringify(all)).not.toContain('hunter');
  });
});
