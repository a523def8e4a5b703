import * as fs from 'node:fs';
import * as path from 'node:path';
import { findUp } from './paths';

export interface OwnPackage {
  readonly folder: string;
  readonly version: string;
}

/** The copy of fluxcdk that is running, whether from its source or from its build. */
export function ownPackage(): OwnPackage {
  const folder = findUp(__dirname, 'package.json') ?? __dirname;
  const { version } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8')) as { version: string };
  return { folder, version };
}
