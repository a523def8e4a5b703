import { validationRules } from '../../../src/analysis/rules/validation';
import { ACCEPTED, REFUSED } from './built-in-cases';
import { findingsOf, wordsOf } from './objects';

test.each(REFUSED)('%s is one error that names the field and the cause', (_title, body, field, says) => {
  const findings = findingsOf(validationRules, [body]);
  expect(findings).toMatchObject([{ severity: 'error', field }]);
  expect(findings[0]!.message).toContain(field);
  expect(wordsOf(findings[0]!)).toContain(says);
});

test.each(ACCEPTED)('%s is accepted', (_title, body) => {
  expect(findingsOf(validationRules, [body])).toEqual([]);
});
