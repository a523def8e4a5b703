import { watch } from 'chokidar';
import { once } from 'node:events';
import * as path from 'node:path';
import { loadSettings } from '../../repository/settings/settings';
import { isInside } from '../../core/system/paths';

/** Editors save in several steps. */
const SETTLE_MS = 100;
const NEVER_INPUT = /(^|[\\/])(node_modules|\.git|\.fluxcdk-lock\.[^\\/]*)([\\/]|$)/;

/** Calls `run` at once and after each change in the project. `run` gives the files that it writes itself. */
export async function watchProject(run: () => Promise<readonly string[]>): Promise<never> {
  const { folder, output } = loadSettings();
  const outdir = path.resolve(folder, output);
  const ignored = (file: string): boolean => NEVER_INPUT.test(path.relative(folder, file)) || isInside(outdir, file);
  const watcher = watch(folder, { ignored, ignoreInitial: true });
  await once(watcher, 'ready');

  const written = new Set<string>();
  const changed = new Set<string>();
  watcher.on('all', (event, file) => {
    if (!event.endsWith('Dir')) changed.add(path.resolve(file));
  });
  for (;;) {
    changed.clear();
    for (const file of await run()) written.add(file);
    while ([...changed].every((file) => written.has(file))) await once(watcher, 'all');
    await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
  }
}
