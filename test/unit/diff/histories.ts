import * as fs from 'node:fs';
import * as path from 'node:path';
import type { ClusterDiff } from '../../../src/analysis/changes/result';
import { diff } from '../../../src/commands/diff/diff';
import type { JsonObject } from '../../../src/core/json';
import { emitDocument } from '../../../src/core/yaml/emit';
import { tempDir, writeFiles } from '../../support/files';
import { commitAll } from '../../support/run';
import { claim, kustomization } from './clusters';

/** The objects of each file. */
export type Tree = Record<string, JsonObject[]>;

/** A claim that the API server accepts. */
export const volume = (id: string, spec: JsonObject = {}) =>
  claim(id, { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec });

/** A tree whose entry has the layer `web` and `others`. */
export const web = (spec: JsonObject, objects: JsonObject[], others: JsonObject[] = []): Tree => ({
  'clusters/production/all.yaml': [kustomization('web', { spec }), ...others],
  'layers/web/all.yaml': objects,
});

/** Commits each tree but the last, and leaves that one in the working tree. */
export async function repositoryOf(...trees: Tree[]): Promise<string> {
  const root = tempDir();
  for (const [index, tree] of trees.entries()) {
    if (index > 0) await commitAll(root);
    for (const name of fs.readdirSync(root)) if (name !== '.git') fs.rmSync(path.join(root, name), { recursive: true });
    const texts = Object.entries(tree).map(([file, objects]) => [
      file,
      objects.map((body) => emitDocument(body)).join('---\n'),
    ]);
    writeFiles(root, Object.fromEntries(texts));
  }
  return root;
}

export async function diffOf(...trees: Tree[]): Promise<ClusterDiff> {
  return (await diff({ root: await repositoryOf(...trees) })).clusters[0]!;
}
