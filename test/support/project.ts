import * as fs from 'node:fs';
import * as path from 'node:path';
import { BUILT, PROJECT, tempDir } from './files';

/** A user's project, in which `fluxcdk` is this checkout's source when it is run with `fluxcdk()` or `run()`. */
export function newProject(main: string, files: Record<string, string> = {}): string {
  const folder = tempDir({ 'cdk8s.yaml': 'app: node -r tsx/cjs main.ts\n', 'main.ts': main, ...files });
  fs.symlinkSync(path.join(PROJECT, 'node_modules'), path.join(folder, 'node_modules'));
  return folder;
}

export const FROM_SOURCE = { TSX_TSCONFIG_PATH: path.join(BUILT, 'tsconfig.json') };
