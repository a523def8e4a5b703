import fc from 'fast-check';
import * as yaml from 'yaml';
import { jsonEquals, type JsonValue } from '../../../src/core/json';
import { emitDocument, emitManifests } from '../../../src/core/yaml/emit';
import { readManifests } from '../../../src/core/yaml/manifests';
import { parseYaml } from '../../../src/core/yaml/read';
import { findUnsafe } from '../../../src/core/yaml/unsafe';
import { AWKWARD_STRINGS, SEED, awkwardValue, samples } from '../../support/yaml-samples';

test('keys keep their order, empty values stay, and text of several lines is a block', () => {
  const value = {
    z: [{ b: null, a: {} }, [[], 2n ** 60n]],
    script: 'one\n\n  two\n',
    note: 'a\nb',
    size: '128Mi',
    url: 'https://a.io/#b',
  };
  expect(emitDocument(value)).toBe(`z:
  - b: null
    a: {}
  - - []
    - 1152921504606846976
script: |
  one

    two
note: |-
  a
  b
size: 128Mi
url: https://a.io/#b
`);
});

test.each('yes off 0644 0o17 0X1F 1e3 1_000 12:30:45 2024-1-1 = y ~'.split(' '))(
  '%s is quoted, as a value and as a key',
  (text) => {
    expect(emitDocument({ [text]: text })).toBe(`"${text}": "${text}"\n`);
  },
);

test('white space that a block would lose, and invisible characters, are escaped', () => {
  expect(emitDocument(['\ta\nb', 'a \nb', 'a\u2028b'])).toBe('- "\\ta\\nb"\n- "a \\nb"\n- "a\\u2028b"\n');
});

test.each(['1.1', '1.2'] as const)('awkward strings are still strings to a YAML %s library', (version) => {
  expect(yaml.parse(emitDocument(AWKWARD_STRINGS), { version })).toEqual(AWKWARD_STRINGS);
});

test('random values are read back in both dialects', () => {
  const survives = (value: JsonValue): boolean =>
    (['kubectl', 'kustomize'] as const).every((dialect) =>
      jsonEquals(parseYaml(emitDocument({ value }), 'a.yaml', { dialect }).documents[0]?.value, { value }),
    );
  fc.assert(fc.property(awkwardValue, survives), { seed: SEED, numRuns: samples(2000) });
});

test('image markers are written as comments, and read back', () => {
  const markers = [
    { field: ['containers', 1, 'image'], namespace: 'ops', name: 'app' },
    { field: ['tag'], namespace: 'ops', name: 'app', part: 'tag' as const },
  ];
  const body = { containers: [{ image: 'a:1' }, { image: 'b:1' }], tag: '1.10' };
  const text = emitManifests([{ body, markers }, { body: { a: 1 } }]);
  expect(text).toBe(`containers:
  - image: a:1
  - image: b:1 # {"$imagepolicy": "ops:app"}
tag: "1.10" # {"$imagepolicy": "ops:app:tag"}
---
a: 1
`);
  expect(readManifests(text, 'a.yaml').manifests[0]).toMatchObject({ body, markers });
});

test("a line break in a policy's name stays inside the comment", () => {
  const text = emitDocument({ a: 'b' }, [{ field: ['a'], namespace: 'ops', name: 'x\nc: 1\u2028d: 2' }]);
  expect(parseYaml(text, 'a.yaml').documents[0]?.value).toEqual({ a: 'b' });
});

test('a number that JSON cannot hold is refused', () => {
  expect(() => emitDocument({ a: NaN })).toThrow('NaN cannot be written');
});

test('what kustomize corrupts is found, with its field', () => {
  const long = 'k'.repeat(1100);
  const body = {
    '<<': 1,
    [long]: 1,
    list: ['fine \u2028 😀 <<', '\x85', '\x7f', '\x80', '\ufffe', '\uffff', '\ud800'],
  };
  expect(findUnsafe(body).map(({ field }) => field)).toEqual([
    ['<<'],
    [long],
    ...[1, 2, 3, 4, 5, 6].map((index) => ['list', index]),
  ]);
});
