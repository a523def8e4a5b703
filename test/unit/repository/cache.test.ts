import * as fs from 'node:fs';
import * as path from 'node:path';
import {
  MAX_RESULT_BYTES,
  cacheArchive,
  cachedArchive,
  cachedResult,
  cacheResult,
  digestOf,
  resultFile,
} from '../../../src/repository/cache';
import { tempDir } from '../../support/files';

const fileOf = (name: string): string => path.resolve(process.env.XDG_CACHE_HOME!, 'fluxcdk', name);
const kept = (...keys: string[]): string[] => keys.filter((key) => fs.existsSync(resultFile('builds', key)));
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
    age(resultFile('builds', key), 31);
  }
  expect(cachedResult('builds', 'used')).toEqual(Buffer.from('used'));
  store('new');
  expect(kept('new', 'unused', 'used')).toEqual(['new', 'unused', 'used']);

  age('builds.pruned', 2);
  store('new');
  expect(kept('new', 'unused', 'used')).toEqual(['new', 'used']);
  expect(cachedArchive(digestOf(archive))).toEqual(archive);
});

test('the least recently used go when the results are too large', () => {
  for (const days of [1, 2, 3]) {
    store(`${days}`);
    fs.truncateSync(resultFile('builds', `${days}`), Math.floor(MAX_RESULT_BYTES * 0.4));
    age(resultFile('builds', `${days}`), days);
  }
  age('builds.pruned', 2);
  store('new');
  expect(kept('1', '2', '3', 'new')).toEqual(['1', '2', 'new']);
});

test('a result cannot be read without its key, and its file does not name that', () => {
  const [key, content] = [digestOf('inputs'), Buffer.from('password: correct-horse')];
  cacheResult('renders', key, content);
  const file = resultFile('renders', key);
  expect(cachedResult('renders', key)).toEqual(content);
  expect(file + fs.readFileSync(file, 'latin1')).not.toMatch(new RegExp(`horse|${key.slice(-12)}`));

  fs.copyFileSync(file, resultFile('renders', 'another'));
  expect(cachedResult('renders', 'another')).toBeUndefined();
});
