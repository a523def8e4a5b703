import fc from 'fast-check';
import { formatDuration, parseDuration, suggestDuration } from '../../../src/kubernetes/duration';
import { suggest } from '../../../src/kubernetes/suggest';

test.each([
  ['0', 0],
  ['1h30m', 5_400_000],
  ['-1.5s', -1500],
  ['.5ms500µs', 1],
  ...['', '5', '2d', '1h 30m', 'm', '1H', '3000000h'].map((text) => [text, undefined] as const),
])('the duration %j is %s ms', (text, milliseconds) => {
  expect(parseDuration(text)).toBe(milliseconds);
});

test('a formatted duration reads back the same', () => {
  const milliseconds = fc.integer({ min: -1e12, max: 1e12 });
  fc.assert(
    fc.property(milliseconds, (amount) => parseDuration(formatDuration(amount)) === amount),
    { seed: 1 },
  );
});

test.each([
  ['1w', '168h'],
  ['1 hour, 30 mins', '1h30m'],
  ['10M', '10m'],
  ['1 month', undefined],
  ['30', undefined],
])('for the duration %j the suggestion is %s', (text, suggestion) => {
  expect(suggestDuration(text)).toBe(suggestion);
});

test.each([
  ['sepc', 'spec'],
  ['intervall', 'interval'],
  ['target_namespace', 'targetNamespace'],
  ['url', undefined],
  ['values', undefined],
])('for the word %s the suggestion is %s', (word, suggestion) => {
  expect(suggest(word, ['ref', 'spec', 'interval', 'targetNamespace'])).toBe(suggestion);
});
