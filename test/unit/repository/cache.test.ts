import * as fs from 'node:fs';
import * as path from 'node:path';
import {
  MAX_RESULT_BYTES,
  cacheArchive,
  cachedArchive,
  cachedResult,
  cacheResult,
  digestOf,
} from '../../../src/repository/cache';
import { tempDir } from '../../support/files';

const fileOf = (name: string): string => path.join(process.env.XDG_CACHE_HOME!, 'fluxcdk', name);
const kept = (): string[] => fs.readdirSync(fileOf('builds')).sort();
const store = (key: string): void => cacheResult('builds', key, Buffer.from(key));

function age(name: string, days: number): void {
  const then = new Date(Date.now() - days * 24 * 60 * 60 * 1000);
  fs.utimesSync(fileOf(name), then, then);
}

beforeEach(() => void (process.env.XDG_CACHE_HOME = tempDir()));

test('once a day, what was not used for a month goes, but no archive', () => {
  const archive = Buffer.from('archive');
  cacheArchive(archive);
  age(`charts/${digestOf(archive).replace(':', '-')}.tgz`, 400);
  for (const key of ['unused', 'used']) {
    store(key);
    age(`builds/${key}.txt`, 31);
  }
  expect(cachedResult('builds', 'used')).toEqual(Buffer.from('used'));
  store('new');
  expect(kept()).toEqual(['new.txt', 'unused.txt', 'used.txt']);

  age('builds.pruned', 2);
  store('new');
  expect(kept()).toEqual(['new.txt', 'used.txt']);
  expect(cachedArchive(digestOf(archive))).toEqual(archive);
});

test('the least recently used go when the results are too large', () => {
  for (const days of [1, 2, 3]) {
    store(`${days}`);
    fs.truncateSync(fileOf(`builds/${days}.txt`), Math.floor(MAX_RESULT_BYTES * 0.4));
    age(`builds/${days}.txt`, days);
  }
  age('builds.pruned', 2);
  store('new');
  expect(kept()).toEqual(['1.txt', '2.txt', 'new.txt']);
});
