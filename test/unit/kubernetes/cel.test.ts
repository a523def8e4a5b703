import { compileCel } from '../../../src/kubernetes/cel/compile';
import { useBudget } from '../../../src/kubernetes/cel/errors';
import { celSyntaxError } from '../../../src/kubernetes/cel/parse';

test.each([
  "status.conditions.filter(e, e.type == 'Ready').all(e, e.status == 'True')",
  'dep.?status.?observedGeneration.orValue(0) == dep.metadata.generation',
  'a ? [1, ?b,] : {"k": -1.5e3, ?c: 0x1Fu}[d].namespace // why',
  'google.protobuf.Duration{seconds: 1}',
  String.raw`r'\d' + """a"b""" + b'\xff'`,
])('%s is well formed', (expression) => {
  expect(celSyntaxError(expression)).toBeUndefined();
});

test.each([
  ['', 'unexpected end at column 1'],
  ['a = 1', 'unexpected "=" at column 3'],
  ["a == 'b", 'unclosed string at column 6'],
  ['f(a', 'expected ")" at column 4'],
  ['a &&\n  || b', 'unexpected "||" at line 2, column 3'],
  ['a and b', 'unexpected "and" at column 3'],
  [String.raw`a.matches('\d')`, 'invalid escape in the string at column 11'],
  ['has(a)', 'has() needs a field at column 5'],
  ['a.all(x.y, true)', 'all() needs a variable at column 7'],
  ['namespace == 1', '"namespace" is a reserved word at column 1'],
  ['9223372036854775808', 'the number is out of range at column 1'],
])('%j is malformed', (expression, problem) => {
  expect(celSyntaxError(expression)).toBe(problem);
});

// A 1.34 server evaluates these in stored CRDs but takes them in no new one, so it cannot be the judge here.
test.each([
  '[1, 2, 3].slice(1, 3) == [2, 3]',
  '[[1], [[2]]].flatten() == [1, [2]] && [[1], [[2]]].flatten(2) == [1, 2]',
  "['b', 'a'].sort() == ['a', 'b'] && ['aa', 'b'].sortBy(x, size(x)) == ['b', 'aa']",
  '[1, 2, 1].distinct().reverse() == [2, 1]',
  'lists.range(3) == [0, 1, 2]',
])('%s', (expression) => {
  useBudget({ steps: 1000 });
  expect(compileCel(expression).run(null)).toBe(true);
});

test('deep nesting is refused before the stack runs out', () => {
  expect(celSyntaxError('('.repeat(50_000))).toBe('too much nesting at column 251');
});
