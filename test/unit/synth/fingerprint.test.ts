import type { JsonValue } from '../../../src/core/json';
import { fingerprintOf } from '../../../src/output/fingerprint';

test('values that differ in type, order, nesting or a single character have different fingerprints', () => {
  const values: JsonValue[] = [
    1,
    '1',
    [1],
    { 0: 1 },
    null,
    'null',
    '',
    [],
    {},
    [[]],
    [[], []],
    [[[]]],
    ['a', 'b'],
    ['b', 'a'],
    ['ab'],
    { a: 'b' },
    { ab: '' },
    { a: { b: 1 }, c: 1 },
    { a: { b: 1, c: 1 } },
  ];
  for (let index = 0; index < 100_000; index++) values.push({ data: { replicas: index }, name: 'web' });
  expect(new Set(values.map(fingerprintOf)).size).toBe(values.length);
});

test('the fingerprints that users have stored stay the same', () => {
  expect(fingerprintOf({ kind: 'ConfigMap', data: { é: [1, true, null] } })).toBe('1uokjc8xy8');
  expect(fingerprintOf(7n)).toBe(fingerprintOf(7));
});
