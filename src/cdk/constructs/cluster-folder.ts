import type { IConstruct } from 'constructs';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { clusterFolderName, safeName } from '../../output/file-names';
import { readState } from '../../repository/state-file';
import { nearest } from './parts';

/** `clusters/<id>` or `layers/<id>`. A tree that has the folder under its cleaned name keeps it, as Flux reads it there. */
export function clusterFolder(scope: IConstruct, parent: 'clusters' | 'layers', id: string): string {
  const [plain, cleaned] = [`${parent}/${clusterFolderName(id)}`, `${parent}/${safeName(id)}`];
  if (plain === cleaned) return cleaned;
  const root = nearest(scope, 'app')?.part.root;
  if (root === undefined) return plain;
  const isInUse =
    fs.existsSync(path.join(root, cleaned)) ||
    Object.values(readState(root).clusters).some(({ files }) => files.some((file) => file.startsWith(`${cleaned}/`)));
  return isInUse ? cleaned : plain;
}
