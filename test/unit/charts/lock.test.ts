import * as fs from 'node:fs';
import { formatLock, parseLock, pinFor, type Pin } from '../../../src/repository/charts/lock';
import { tempDir } from '../../support/files';
import { run } from '../../support/run';

const pin = (chart: string, user: string, version: string): Pin => ({
  chart: `oci://example.com/${chart}`,
  user: `clusters/${user} apps/${chart}`,
  version,
  digest: `sha256:${version[0]!.repeat(64)}`,
});
const PINS = [pin('a', 'prod', '1.0.0'), pin('a', 'test', '2.0.0'), pin('b', 'prod', '1.10')];
const read = (text: string) => parseLock(Buffer.from(text), 'fluxcdk.lock');

test('a lock is the same in any order, and reads back however it was saved', () => {
  const pins = [{ chart: './charts/web', user: 'import' }, ...PINS];
  const text = formatLock(pins.toReversed());
  expect(text).toBe(formatLock(pins));
  expect(read(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(pins);
});

test.each([
  [0, 1],
  [1, 2],
])('git merges moves of the neighbouring entries %i and %i', async (...indexes) => {
  const moved = (...some: number[]) =>
    formatLock(
      PINS.map((each, i) =>
        some.includes(i) ? { ...each, wanted: '3.x', version: '3.0.0', digest: pin('', '', '3').digest } : each,
      ),
    );
  const cwd = tempDir({ base: moved(), ours: moved(indexes[0]), theirs: moved(indexes[1]) });
  expect((await run('git', ['merge-file', 'ours', 'base', 'theirs'], { cwd })).status).toBe(0);
  expect(fs.readFileSync(`${cwd}/ours`, 'utf8')).toBe(moved(...indexes));
});

test('a release gets its own version while that fits, and else the latest that another has', () => {
  const versionFor = (user: string, text: string) =>
    pinFor(PINS, 'oci://example.com/a', `clusters/${user} apps/a`, { text, is: 'range' })?.version;
  expect([
    versionFor('prod', '*'),
    versionFor('new', '*'),
    versionFor('test', '1.x'),
    versionFor('prod', '3.x'),
  ]).toEqual(['1.0.0', '2.0.0', '1.0.0', undefined]);
});

test.each([
  ['lockVersion: 2', 'has format 2, which needs a newer fluxcdk'],
  ['', 'is not one document with lockVersion: 1'],
  ['lockVersion: 1\ncharts: [', 'cannot be read at line'],
  ['lockVersion: 1\n<<<<<<< ours\na: 1\n=======\na: 2\n>>>>>>> theirs\n', 'has merge conflict markers'],
  [
    formatLock(PINS).replace(/sha256:\w+/, 'sha256:../../x'),
    'lacks a valid version or digest for clusters/prod apps/a',
  ],
])('a damaged lock is refused with its cause (%#)', (text, cause) => {
  expect(() => read(text)).toThrow(`fluxcdk.lock ${cause}`);
});
