import * as fs from 'node:fs';
import * as path from 'node:path';

export function toPosix(file: string): string {
  return path.sep === '/' ? file : file.replaceAll(path.sep, '/');
}

/** Whether `file` is `folder` or lies below it, going by the names alone. */
export function isInside(folder: string, file: string): boolean {
  return staysInside(path.relative(folder, file));
}

function staysInside(relative: string): boolean {
  return relative !== '..' && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/** A path as messages show it: relative when it is below the working directory. */
export function displayPath(file: string): string {
  const relative = path.relative(process.cwd(), file);
  return toPosix(staysInside(relative) ? relative || '.' : path.resolve(file));
}

export const isFolder = (file: string): boolean => fs.existsSync(file) && fs.statSync(file).isDirectory();

/** The nearest folder, from `start` upwards, that holds `name`. */
export function findUp(start: string, name: string): string | undefined {
  for (let folder = path.resolve(start); ; folder = path.dirname(folder)) {
    if (fs.existsSync(path.join(folder, name))) return folder;
    if (folder === path.dirname(folder)) return undefined;
  }
}

/** Whether this is a plain relative path that stays below its root on every system, and out of git's own folder. */
export function isTreePath(file: string): boolean {
  return !/(^|\/)(\.{0,2}|\.git)(\/|$)|[\\:\p{Cc}]/iu.test(file);
}

/** A path with its links resolved, as far as it exists. */
export function realPathOf(file: string): string {
  try {
    if (fs.existsSync(file)) return fs.realpathSync.native(file);
  } catch {
    // Its folder may still resolve.
  }
  const parent = path.dirname(file);
  return parent === file ? file : path.join(realPathOf(parent), path.basename(file));
}
