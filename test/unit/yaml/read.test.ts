import fc from 'fast-check';
import { commentsOf } from '../../../src/core/yaml/comments';
import { MAX_DEPTH, MAX_DOCUMENT_LENGTH } from '../../../src/core/yaml/limits';
import { readManifests } from '../../../src/core/yaml/manifests';
import { parseYaml } from '../../../src/core/yaml/read';
import type { Dialect } from '../../../src/core/yaml/scalars';
import { SEED, damagedYaml, samples, textOf } from '../../support/yaml-samples';

function valuesOf(input: string | Uint8Array, dialect?: Dialect) {
  const { documents, findings } = parseYaml(input, 'a.yaml', { dialect });
  expect(findings).toEqual([]);
  return documents.map(({ value }) => value);
}

const faultsOf = (input: string | Uint8Array, dialect?: Dialect) =>
  parseYaml(input, 'a.yaml', { dialect }).findings.map(({ rule, line, message }) => `${rule}:${line} ${message}`);

describe('files as people save them', () => {
  const text = 'a: |\n  é\n  b\n---\nc: 1\n';

  test.each([
    ['a byte order mark', Buffer.from(`\ufeff${text}`)],
    ['CRLF', text.replaceAll('\n', '\r\n')],
    ['empty and comment-only documents', `---\n# none\n---\n${text}---\n...\n--- # end`],
  ])('%s', (_, input) => {
    expect(valuesOf(input)).toEqual([{ a: 'é\nb\n' }, { c: 1 }]);
  });

  test('brackets and quotes may go on at any indentation', () => {
    expect(valuesOf('a:\n  b: [\n\t1,\n  ]\n  c: "d\ne"#f\n')).toEqual([{ a: { b: [1], c: 'd e' } }]);
  });

  test('an alias means the latest anchor of its name, and gives a copy', () => {
    const [value] = valuesOf('a: &x [1]\nb: *x\nc: &x 2\nd: *x\n') as any[];
    expect(value).toEqual({ a: [1], b: [1], c: 2, d: 2 });
    expect(value.b).not.toBe(value.a);
  });

  test('of merged maps the first wins, and a later key wins over both', () => {
    expect(valuesOf('<<: [{a: 1, c: 1}, {a: 2, b: 2}]\nc: 3\n')).toEqual([{ a: 1, b: 2, c: 3 }]);
  });

  test('a stream of JSON objects, with exact integers', () => {
    const { documents } = parseYaml('{"a": 9007199254740993}{"b"\n:\n"\\/\\ud83d\\ude00}"}\n{\n\t"c": 1e2}', 'a.json');
    expect(documents.map(({ value }) => value)).toEqual([{ a: 9007199254740993n }, { b: '/😀}' }, { c: 100 }]);
    expect(documents[2]?.origin.locate(['c'])).toEqual({ file: 'a.json', line: 5 });
  });

  test('`__proto__` is a key like any other, also through a merge', () => {
    const [value] = valuesOf('a: &x {__proto__: {polluted: 1}, constructor: 2}\nb: {<<: *x}\n');
    expect(JSON.stringify(value)).toBe(
      '{"a":{"__proto__":{"polluted":1},"constructor":2},"b":{"__proto__":{"polluted":1},"constructor":2}}',
    );
  });
});

test.each([
  ['yes', true, 'yes'],
  ['Off', false, 'Off'],
  ['yES', 'yES', 'yES'],
  ['0644', 420, 420],
  ['0o17', 15, 15],
  ['089', 89, 89],
  ['1_000', 1000, 1000],
  ['1e3', 1000, 1000],
  ['12:30:45', '12:30:45', '12:30:45'],
  ['~', null, null],
  ['-9223372036854775808', -(2n ** 63n), -(2n ** 63n)],
  ['2024-1-1', '2024-1-1', '2024-01-01T00:00:00Z'],
  ['!!str 1', '1', '1'],
  ['{b: }', { b: null }, { b: '' }],
  ['{b: 1, <<: {b: 2}}', { b: 2 }, { b: 1 }],
])('%s is %p to kubectl and %p to kustomize', (text, kubectl, kustomize) => {
  expect(valuesOf(`a: ${text}\n`, 'kubectl')).toEqual([{ a: kubectl }]);
  expect(valuesOf(`a: ${text}\n`, 'kustomize')).toEqual([{ a: kustomize }]);
});

describe('faults', () => {
  test.each([
    ['a: 1\nb: 2\na: 3\n', /^duplicate-key:3 The key `a` appears twice/],
    ['{"a": 1,\n"a": 2}', /^duplicate-key:2 /],
    ['a:\n\tb: 1\n', /^yaml-syntax:2 A tab is used for indentation/],
    ['a: 1\n\t\nb: 2\n', /^yaml-syntax:2 A tab/],
    ['a: 1\nb: "c\nd: 2\n', /^yaml-syntax:2 The quote that opens here is never closed/],
    ['a: [1,\nb: 2\n', /^yaml-syntax:1 The `\[` that opens here is never closed/],
    ['a:\n    b: 1\n  c: 2\n', /^yaml-syntax:3 This is not a key of the map/],
    ['a: 1\nb:2\nc: 3\n', /^yaml-syntax:2 A key is expected/],
    ['a: &x 1\n---\nb: *x\n', /^yaml-syntax:3 An alias names no anchor/],
    ['a: &x [*x]\n', /^yaml-syntax:1 An alias stands inside its own anchor/],
    ['  a: 1\nb: 2\n', /^yaml-syntax:2 .* would be dropped/],
    ['a: 1\n...\nb: 2\n', /^yaml-syntax:3 .* would be dropped/],
    ['a: 1\n--- b: 2\n', /^yaml-syntax:2 A line that starts with `---`/],
    ['a:\xa01\nb: 2\n', /^yaml-syntax:1 The line has a no-break space/],
    ['a: .inf\n', /^yaml-syntax:1 Infinity/],
    ['a: !word\n', /^yaml-tag:1 /],
    ['a: 1\nb: {{ .Values.b }}\n', /^helm-template:2 /],
    ['a: 1\nb: {{ .Release.Name }}-b\n', /^helm-template:2 /],
    ['a: "{{ include "b" . }}"\n', /^helm-template:1 /],
    ['{{- if .Values.on }}\na: 1\n{{- end }}\n---\nb: {{ .b }}\n', /^helm-template:1 /],
    ['a:\n  b: 1\n  {{- include "c" . | nindent 2 }}\nd: 1\n', /^helm-template:3 /],
    ['{{/*\nA note.\n*/}}\na: 1\n', /^helm-template:1 /],
    ['a: |\n  {{ $labels.pod }} is down\nb: c: d\n', /^yaml-syntax:3 /],
  ])('%j', (text, fault) => {
    expect(faultsOf(text)).toEqual([expect.stringMatching(fault)]);
  });

  test('a number as a key fails only in kustomize', () => {
    expect(valuesOf('data: {9000: a}\n')).toEqual([{ data: { 9000: 'a' } }]);
    expect(faultsOf('data: {9000: a}\n', 'kustomize')).toEqual([expect.stringContaining('kustomize fails on a key')]);
  });

  test('bytes that are not UTF-8 are not replaced in silence', () => {
    expect(faultsOf(Buffer.from('a: 1\nb: caf\xe9\n', 'latin1'))).toEqual([
      'unreadable-file:2 The file is not valid UTF-8.',
    ]);
  });

  test('UTF-16 is refused, since kustomize builds only its first document', () => {
    const little = Buffer.from('\ufeffa: 1\n---\nb: 2\n', 'utf16le');
    for (const bytes of [little, Buffer.from(little).swap16()]) {
      expect(faultsOf(bytes)).toEqual(['unreadable-file:1 The file is not valid UTF-8.']);
    }
  });

  test.each(['a: 1\r---\rb: 2\r', 'a: 1\r---\nb: 2\n', 'a: 1\n---\rb: 2\n'])(
    'the separator in %j is refused, since kustomize misses it',
    (text) => {
      expect(faultsOf(text)).toEqual([expect.stringMatching(/^unreadable-file:2 .* neither LF nor CRLF/)]);
    },
  );

  test('conflict markers give one finding that names them', () => {
    expect(faultsOf('a: 1\n<<<<<<< HEAD\n---\nb: 2\n=======\n---\nb: 3\n>>>>>>> topic\n')).toEqual([
      'yaml-syntax:2 The file has merge conflict markers.',
    ]);
  });

  test('the other documents are still read', () => {
    const { documents, findings } = parseYaml('a: 1\n---\nb: [\n---\nc: 3\n', 'a.yaml');
    expect(documents.map(({ value }) => value)).toEqual([{ a: 1 }, { c: 3 }]);
    expect(findings).toMatchObject([{ severity: 'error', file: 'a.yaml', line: 3 }]);
  });

  test.each([
    '*hunter2',
    '!hunter2',
    '!a!hunter2',
    '&hunter2!',
    '"hunter2\\q"',
    '@hunter2',
    'hunter2: x',
    '{hunter2',
    '!!int hunter2',
    '|hunter2',
    '{{hunter2}}',
  ])('the value %s is not quoted', (password) => {
    const { findings } = parseYaml(`stringData:\n  password: ${password}\n`, 'a.yaml');
    expect(findings).toHaveLength(1);
    expect(JSON.stringify(findings)).not.toContain('hunter2');
  });
});

describe('limits', () => {
  const nested = (depth: number, inner = ''): string => '['.repeat(depth) + inner + ']'.repeat(depth);
  const doubling = (first: string, levels: number): string =>
    Array.from({ length: levels }, (_, n) => `k${n}: &k${n} ${n === 0 ? first : `[*k${n - 1}, *k${n - 1}]`}\n`).join(
      '',
    );

  test('the deepest nesting is read', () => {
    expect(JSON.stringify(valuesOf(nested(MAX_DEPTH))[0])).toBe(nested(MAX_DEPTH));
  });

  test.each([
    ['brackets', () => nested(100_000), 'nested'],
    ['JSON', () => `${'{"a":'.repeat(50_000)}1${'}'.repeat(50_000)}`, 'nested'],
    ['dashes', () => '- '.repeat(100_000), 'nested'],
    ['nesting through an alias', () => `a: &a ${nested(400)}\nb: ${nested(400, '*a')}\n`, 'nested'],
    ['many values through aliases', () => doubling('x', 60), 'aliases'],
    ['much text through aliases', () => doubling('x'.repeat(100_000), 12), 'aliases'],
    ['many documents', () => '---\n'.repeat(600_000), '500,000 documents'],
    ['size', () => `a: ${'x'.repeat(MAX_DOCUMENT_LENGTH)}`, 'larger than 32 MiB'],
  ])('refuses %s', (_, text, cause) => {
    expect(faultsOf(text())).toEqual([expect.stringMatching(new RegExp(`^yaml-limit:.*${cause}`))]);
  });
});

test('a field is located on its own line, where its anchor is, or at the nearest field around it', () => {
  const text = 'first: 1\n---\n# note\nbase: &base\n  a: 1\nlist:\n  - x\n  - <<: *base\n    b:\n      2\n';
  const origin = parseYaml(text, 'a.yaml').documents[1]?.origin;
  const fields = [[], ['list', 0], ['list', 1, 'b'], ['list', 1, 'a'], ['list', 7, 'absent']];
  expect(fields.map((field) => origin?.locate(field)?.line)).toEqual([4, 7, 9, 5, 6]);
});

test('comments are given with their fields', () => {
  const text =
    '--- # one\n# two\na: "#no" # three\n# four\nb:\n  # five\n  - c: | # six\n      # no\n  - d # seven\n# eight\n';
  expect(parseYaml(text, 'a.yaml').documents.map(({ source }) => commentsOf(source))).toEqual([
    {
      head: ['one', 'two'],
      fields: [
        { field: ['a'], before: [], inline: 'three' },
        { field: ['b'], before: ['four'] },
        { field: ['b', 0], before: ['five'] },
        { field: ['b', 0, 'c'], before: [], inline: 'six' },
        { field: ['b', 1], before: [], inline: 'seven' },
      ],
      foot: ['eight'],
    },
  ]);
});

test('comments above the first `---` belong to the first document', () => {
  const [document] = parseYaml('# licence\n---\n# note\na: 1\n', 'a.yaml').documents;
  expect(document && commentsOf(document.source).head).toEqual(['licence', 'note']);
});

test('no input makes the reader throw', () => {
  const soup = textOf(
    [
      ...'ab1  \n\n\t\r:-#?,[]{}|>\'"\\!&*%\0'.split(''),
      ': ',
      '- ',
      '\n---',
      '<<: ',
      '&x ',
      '*x',
      '{{',
      '}}',
      '# {"$imagepolicy": "a:b"}',
    ],
    14,
  );
  const input = fc.oneof(damagedYaml, soup, fc.uint8Array(), fc.json());
  fc.assert(
    fc.property(input, fc.constantFrom<Dialect>('kubectl', 'kustomize'), (text, dialect) => {
      const { findings } = readManifests(text, 'a.yaml', { dialect });
      const { documents } = parseYaml(text, 'a.yaml', { dialect });
      for (const { source } of documents) commentsOf(source);
      const lines = [...findings, ...documents.map(({ origin }) => origin.locate(['d', 'b']))].map(
        (place) => place?.line,
      );
      return lines.every((line) => line !== undefined && line >= 1 && line <= text.length + 1);
    }),
    { seed: SEED, numRuns: samples(5000) },
  );
});
