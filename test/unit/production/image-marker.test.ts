import type { JsonObject } from '../../../src/core/json';
import type { ImageMarker, Manifest } from '../../../src/core/manifest';
import { check, object, release, summary } from './model';

const API = 'image.toolkit.fluxcd.io/v1';
const policy = (spec: JsonObject = {}) =>
  object(API, 'ImagePolicy', 'app', { metadata: { labels: { team: 'a' } }, spec });
const automation = (spec: JsonObject = {}, namespace = 'flux-system') =>
  object(API, 'ImageUpdateAutomation', 'all', { metadata: { namespace }, spec });
const marked = (marker: Partial<ImageMarker> = {}): Manifest => ({
  ...release({ tag: '1' }),
  markers: [{ field: ['spec', 'values', 'tag'], namespace: 'flux-system', name: 'app', part: 'tag', ...marker }],
});
const expression = (operator: string): JsonObject => ({
  policySelector: { matchExpressions: [{ key: 'team', operator, values: ['a'] }] },
});

describe.each(['app', 'repository'] as const)('in %s', (from) => {
  test.each([
    {},
    { update: { path: './apps/' } },
    { policySelector: { matchLabels: { team: 'a' } } },
    expression('In'),
    expression('Exists'),
  ])('an automation with %j updates the marker', (spec) => {
    expect(check({}, [marked()], { from, beside: [policy(), automation(spec as JsonObject)] })).toEqual([]);
  });

  test.each([
    ['there is no ImagePolicy', [automation()]],
    ['has no ImageUpdateAutomation', [policy(), automation({}, 'other')]],
    ['policySelector', [policy(), automation({ policySelector: { matchLabels: { team: 'b' } } })]],
    ['policySelector', [policy(), automation(expression('NotIn'))]],
    ['update.path', [policy(), automation({ update: { path: './ap' } })]],
  ])('it is flagged with "%s"', (cause, beside) => {
    expect(check({}, [marked()], { from, beside })).toMatchObject([
      { rule: 'image-marker', severity: 'warning', field: 'spec.values.tag', message: expect.stringContaining(cause) },
    ]);
  });
});

test('a digest that the policy does not reflect would be blanked', () => {
  const objects = [marked({ part: 'digest' })];
  expect(summary({}, objects, { beside: [policy(), automation()] })).toEqual(['error image-marker spec.values.tag']);
  expect(summary({}, objects, { beside: [policy({ digestReflectionPolicy: 'Always' }), automation()] })).toEqual([]);
});

test('a marker inside a string is never seen', () => {
  const objects = [release({ config: 'tag: 1 # {"$imagepolicy": "flux-system:app:tag"}\n' })];
  expect(summary({}, objects, { beside: [policy(), automation()] })).toEqual([
    'warning image-marker spec.values.config',
  ]);
});
