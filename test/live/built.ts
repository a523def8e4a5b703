import * as fs from 'node:fs';
import * as path from 'node:path';
import { bin } from '../../package.json';
import { PROJECT } from '../support/files';
import { run } from '../support/run';

/** The JSON report that the built command prints in a repository. */
export async function builtReport(command: 'lint' | 'diff', cwd: string): Promise<string> {
  const main = path.join(PROJECT, bin.fluxcdk);
  if (!fs.existsSync(main)) throw new Error('Run `npm run build` first.');
  const { stdout, stderr } = await run(process.execPath, [main, command, '--format', 'json'], { cwd });
  if (!stdout) throw new Error(`${command} printed no report:\n${stderr}`);
  return stdout;
}
