import { compileRe2 } from '../../../src/kubernetes/regex';

test.each([
  '^(a+)+$',
  '^(a|a)*$',
  '^(a|aa)+$',
  '^(a*)*$',
  '^(\\w+\\s?)*$',
  '^(a?){30}a{30}$',
  '^a*a*a*a*a*a*a*a*$',
  '^(a{1,9}){1,9}$',
])('%s does not backtrack', (pattern) => {
  expect(compileRe2(pattern).test(`${'a'.repeat(900)}!`)).toBe(false);
});

test.each(['(?=a)', '(a)\\1', 'a{1001}', '(a{100}){100}', '[b-a]', 'a**', '('])(
  '%s is refused, as by Go',
  (pattern) => {
    expect(() => compileRe2(pattern)).toThrow(SyntaxError);
  },
);

test("it has Go's flags and named groups", () => {
  expect(compileRe2('^(?i)(red)$').test('RED')).toBe(true);
  expect(compileRe2('^main-(?P<time>\\d+)').groupNames()).toEqual(['time']);
});
