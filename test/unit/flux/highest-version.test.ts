import { highestVersion } from '../../../src/flux/semver';

const TAGS = ['latest', '3', 'v3.1', '0.9.0', 'v1.2.0', '1.10.0', 'v1.9.3', '2.0.0-rc.2', '2.0.0-rc.10', '2.0.0-beta'];

test.each([
  ['*', '1.10.0'],
  ['1.x', '1.10.0'],
  ['~1.9', 'v1.9.3'],
  ['^0.9', '0.9.0'],
  ['>=1.0.0 <1.9.3', 'v1.2.0'],
  ['0.1 - 1.9', 'v1.9.3'],
  ['>=1.0.0-0', '2.0.0-rc.10'],
  ['>=2.0.0-0 <2.0.0-rc.3', '2.0.0-rc.2'],
  ['>=2.0.0', undefined],
])('the range %s picks %s', (range, tag) => {
  expect(highestVersion(range, TAGS)).toBe(tag);
});
