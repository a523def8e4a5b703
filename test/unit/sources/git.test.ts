import { once } from 'node:events';
import * as http from 'node:http';
import type { AddressInfo } from 'node:net';
import * as path from 'node:path';
import { diff } from '../../../src/commands/diff/diff';
import { lint } from '../../../src/commands/lint/lint';
import type { JsonObject } from '../../../src/core/json';
import { tempDir, writeFiles } from '../../support/files';
import { startGitServer, type GitServer } from '../../support/git-server';
import { configMap, gitRepository, yaml } from '../../support/repository';
import { commitAll, git } from '../../support/run';
import { applied, fleetWith, layerFrom } from '../../support/sources';

const served = tempDir();
const commits: Record<string, string> = {};
let server: GitServer;
let url: string;

async function commit(repository: string, name: string, files: Record<string, string>, ...refs: string[]) {
  const folder = path.join(served, repository);
  writeFiles(folder, files);
  await commitAll(folder);
  commits[name] = (await git(folder, 'rev-parse', 'HEAD')).trim();
  for (const ref of refs) await git(folder, 'update-ref', ref, 'HEAD');
}

beforeAll(async () => {
  server = await startGitServer(served);
  url = `${server.url}/shop`;
  const version = (name: string, ...refs: string[]) =>
    commit('shop', name, { 'all.yaml': yaml(configMap(name)) }, ...refs);
  await version('untagged');
  await version('nine', 'refs/tags/v1.9.0', 'refs/pull/7/head');
  await version('ten', 'refs/tags/v1.10.0', 'refs/heads/stable');
  await version('candidate', 'refs/tags/v1.11.0-rc.1');
});
afterAll(() => server.stop());

test('each kind of ref is followed, with the precedence that Flux gives them', async () => {
  const refs: Record<string, JsonObject> = {
    branch: { branch: 'stable' },
    semver: { branch: 'nowhere', semver: '1.x' },
    tag: { semver: '1.x', tag: 'v1.11.0-rc.1' },
    name: { tag: 'v1.10.0', name: 'refs/pull/7/head' },
    commit: { name: 'refs/heads/stable', commit: commits.untagged! },
    missing: { branch: 'nowhere' },
    beyond: { semver: '2.x' },
  };
  const objects = Object.entries(refs).flatMap(([name, ref]) => [gitRepository(name, { url, ref }), layerFrom(name)]);
  expect(await applied({ root: tempDir({ 'clusters/prod/all.yaml': yaml(...objects) }), network: true })).toEqual({
    layers: {
      branch: ['ten'],
      semver: ['ten'],
      tag: ['candidate'],
      name: ['nine'],
      commit: ['untagged'],
      missing: [],
      beyond: [],
    },
    findings: [
      'GitRepository missing never gets an artifact: its repository has no refs/heads/nowhere.',
      'GitRepository beyond never gets an artifact: its repository has no tag in the range 2.x.',
    ],
    unseen: [],
  });
});

test('nothing is fetched unasked', async () => {
  expect((await applied({ root: tempDir(fleetWith({ url, ref: { branch: 'stable' } })) })).layers).toEqual({
    shop: [],
  });
});

test('what is fetched leads to further sources and submodules, and a finding names its URL', async () => {
  await commit('team', 'broken', { 'all.yaml': yaml({ ...configMap('broken'), colour: 'red' }) });
  const outer = path.join(served, 'outer');
  writeFiles(outer, { 'next.yaml': yaml(gitRepository('next', { url, ref: { tag: 'v1.9.0' } }), layerFrom('next')) });
  await git(outer, 'init', '--quiet');
  await git(outer, '-c', 'protocol.file.allow=always', 'submodule', 'add', '../team');
  await commit('outer', 'outer', {}, 'refs/tags/v1');
  const source = {
    url: `${server.url.replace('//', '//ci:hunter2@')}/outer`,
    ref: { tag: 'v1' },
    recurseSubmodules: true,
  };
  const result = await lint({ root: tempDir(fleetWith(source)), network: true });
  expect(result.clusters[0]).toMatchObject({ layers: 3, objects: 6 });
  expect(result.findings.filter(({ rule }) => rule === 'unknown-field')).toMatchObject([
    { file: `${server.url}/team@${commits.broken!.slice(0, 12)}/all.yaml`, line: 7 },
  ]);
  expect(JSON.stringify(result)).not.toContain('hunter2');
});

test('diff compares the two revisions', async () => {
  const root = tempDir(fleetWith({ url, ref: { tag: 'v1.9.0' } }));
  await commitAll(root);
  writeFiles(root, fleetWith({ url, ref: { tag: 'v1.10.0' } }));
  const { changes, notCompared } = (await diff({ root, network: true })).clusters[0]!;
  expect(changes.map(({ object }) => object.name).sort()).toEqual(['nine', 'shop', 'ten']);
  expect(notCompared).toEqual([]);
});

test('a server that wants a login leaves its layer unchecked, with no prompt and no password shown', async () => {
  const locked = http.createServer((_, response) => response.writeHead(401, { 'www-authenticate': 'Basic' }).end());
  await once(locked.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(locked.address() as AddressInfo).port}`;
  try {
    for (const login of ['', 'ci:hunter2@']) {
      const { findings, unseen } = await applied({
        root: tempDir(fleetWith({ url: `http://${login}${host}/shop` })),
        network: true,
      });
      expect({ findings, unseen }).toEqual({
        findings: [],
        unseen: [expect.stringContaining('could not be fetched: git says: ')],
      });
      expect(unseen[0]).not.toContain('hunter2');
    }
  } finally {
    locked.close();
  }
});
