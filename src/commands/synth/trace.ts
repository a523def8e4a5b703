import * as fs from 'node:fs';
import * as path from 'node:path';
import { temporaryFolder, writeFiles } from '../../core/system/write';

// Runs in the app's process, before the app. `require` reads through `fs`, while `import` needs a hook.
const PRELOAD = `const fs = require('node:fs');
const log = require('node:path').join(__dirname, 'log');
const { appendFileSync } = fs;
for (const [owner, name] of [[fs, 'readFileSync'], [fs, 'readFile'], [fs.promises, 'readFile']]) {
  owner[name] = new Proxy(owner[name], {
    apply(read, self, args) {
      const file = args[0]?.protocol === 'file:' ? require('node:url').fileURLToPath(args[0]) : args[0];
      if (typeof file === 'string') appendFileSync(log, require('node:path').resolve(file) + '\\0');
      return Reflect.apply(read, self, args);
    },
  });
}
require('node:module').syncBuiltinESMExports();
if (require('node:worker_threads').isMainThread)
  require('node:module').register?.('./hooks.mjs', require('node:url').pathToFileURL(__filename));
`;

const HOOKS = `import { appendFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
export function load(url, context, next) {
  if (url.startsWith('file:')) appendFileSync(new URL('log', import.meta.url), fileURLToPath(url) + '\\0');
  return next(url, context);
}
`;

/** Finds out which files an app reads, even one that fails before it gets to synthesize. */
export class Trace {
  private readonly folder = temporaryFolder('watch').path;
  /** For the app's `NODE_OPTIONS`. */
  readonly nodeOption = `--require ${JSON.stringify(path.join(this.folder, 'preload.cjs'))}`;

  constructor() {
    writeFiles(this.folder, Object.entries({ 'preload.cjs': PRELOAD, 'hooks.mjs': HOOKS, log: '' }));
  }

  /** The absolute paths that were read since the last call. */
  take(): Set<string> {
    const log = path.join(this.folder, 'log');
    const files = fs.readFileSync(log, 'utf8').split('\0').slice(0, -1);
    fs.truncateSync(log);
    return new Set(files);
  }
}
