import { diff } from '../../../src/commands/diff/diff';
import { lint } from '../../../src/commands/lint/lint';
import type { JsonObject } from '../../../src/core/json';
import { tempDir, writeFiles } from '../../support/files';
import { yaml } from '../../support/repository';
import { commitAll } from '../../support/run';

const operated = (kind: string, name: string, spec: JsonObject, metadata: JsonObject = {}): JsonObject => ({
  apiVersion: 'fluxcd.controlplane.io/v1',
  kind,
  metadata: { name, namespace: 'flux-system', ...metadata },
  spec,
});

export const SYNC = {
  kind: 'GitRepository',
  url: 'https://git.example.com/fleet',
  ref: 'refs/heads/main',
  path: 'clusters/prod',
};

export const instance = (spec: JsonObject = { sync: SYNC }, metadata?: JsonObject) =>
  operated(
    'FluxInstance',
    'flux',
    { distribution: { version: '2.8.x', registry: 'ghcr.io/fluxcd' }, ...spec },
    metadata,
  );
export const resourceSet = (spec: JsonObject, metadata?: JsonObject) =>
  operated('ResourceSet', 'teams', spec, metadata);
export const provider = (name: string, defaultValues: JsonObject, type = 'Static') =>
  operated('ResourceSetInputProvider', name, { type, defaultValues }, { labels: { role: 'team' } });

export const claim = (name: string, metadata: JsonObject = {}): JsonObject => ({
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name, namespace: 'default', ...metadata },
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
});

export const ENTRY = 'clusters/prod/all.yaml';
export type Files = Record<string, string>;
export const entry = (...objects: JsonObject[]): Files => ({ [ENTRY]: yaml(...objects) });

/** What lint finds, but for the kinds that have no schema. */
export async function findings(files: Files): Promise<string[]> {
  const result = await lint({ root: tempDir(files) });
  return result.findings
    .filter(({ rule }) => rule !== 'unknown-kind')
    .map(({ severity, rule, object }) => `${severity} ${rule} ${object?.name}`);
}

/** Each destructive change with what it takes along. `?` marks what is not certain. */
export async function losses(before: Files, after: Files): Promise<string[]> {
  const root = tempDir(before);
  await commitAll(root);
  writeFiles(root, after);
  const [cluster] = (await diff({ root })).clusters;
  const nameOf = ({ object, certain }: { object: { name: string }; certain: boolean }) =>
    object.name + (certain ? '' : '?');
  return cluster!.destructive.map((each) => [each.cause, nameOf(each), ...each.takes.map(nameOf).sort()].join(' '));
}
