import { watch } from 'chokidar';
import { once } from 'node:events';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { loadSettings } from '../../repository/settings/settings';
import { isInside } from '../../core/system/paths';
import { Trace } from './trace';

/** Editors save in several steps. */
const SETTLE_MS = 100;
const NEVER_INPUT = /(^|[\\/])(node_modules|\.git|\.fluxcdk-lock\.[^\\/]*)([\\/]|$)/;
/** What tsx, npm and fluxcdk write for themselves while the app runs. */
const CACHE = /[\\/](?:tsx-[^\\/]+[\\/]\d+-\w+$|(?:\.npm|npm-cache|\.cache)[\\/])/;

/**
 * Calls `run` at once, and after each change in the project or in a file elsewhere that the app has read. `run` gives
 * the files that it writes itself.
 */
export async function watchProject(run: (nodeOption: string) => Promise<readonly string[]>): Promise<never> {
  const { folder, output } = loadSettings();
  const outdir = path.resolve(folder, output);
  const ignored = (file: string): boolean => NEVER_INPUT.test(path.relative(folder, file)) || isInside(outdir, file);
  const watcher = watch(folder, { ignored, ignoreInitial: true });
  await once(watcher, 'ready');

  const trace = new Trace();
  const [written, changed, followed] = [new Set<string>(), new Set<string>(), new Set<string>()];
  watcher.on('all', (event, file) => {
    if (!event.endsWith('Dir')) changed.add(path.resolve(file));
  });
  for (;;) {
    changed.clear();
    const start = Date.now();
    for (const file of await run(trace.nodeOption)) written.add(file);
    for (const file of trace.take()) {
      if (isInside(folder, file) || ignored(file) || followed.has(file) || written.has(file)) continue;
      const stats = CACHE.test(path.relative(folder, file)) ? undefined : statOf(file);
      if (!stats?.isFile()) continue;
      followed.add(file);
      // Asking by name also sees a file that is deleted and comes back, as on a switch of branches.
      fs.watchFile(file, { interval: 2 * SETTLE_MS }, () => watcher.emit('all', 'change', file));
      if (stats.mtimeMs > start) changed.add(file);
    }
    while ([...changed].every((file) => written.has(file))) await once(watcher, 'all');
    await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
  }
}

const statOf = (file: string): fs.Stats | undefined => (fs.existsSync(file) ? fs.statSync(file) : undefined);
