import * as fs from 'node:fs';
import * as path from 'node:path';
import { PROJECT, readFiles, tempDir, writeFiles } from '../support/files';
import { commitAll, output } from '../support/run';
import { commitBetween, type Commit } from './recording';

/**
 * A commit for each app, with the tree that the built package synthesizes from it over the commit before.
 * An app is the text of a `main.js`. `files` are there from the start, such as charts. It throws if synth refuses.
 */
export async function commitsOfApps(apps: string[], files: Record<string, string> = {}): Promise<Commit[]> {
  const modules = path.join(tempDir(), 'node_modules');
  fs.mkdirSync(modules);
  fs.symlinkSync(PROJECT, path.join(modules, 'fluxcdk'));
  const env = {
    NODE_PATH: [modules, path.join(PROJECT, 'node_modules')].join(path.delimiter),
    CDK8S_OUTDIR: tempDir(),
  };

  const cwd = tempDir(files);
  const commits: Commit[] = [];
  let before = {};
  for (const app of apps) {
    writeFiles(cwd, { 'main.js': app });
    await output(process.execPath, ['main.js'], { cwd, env });
    await commitAll(cwd);
    const after = readFiles(cwd);
    commits.push(commitBetween(`App ${commits.length + 1}`, before, after));
    before = after;
  }
  return commits;
}
