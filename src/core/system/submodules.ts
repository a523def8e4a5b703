import * as fs from 'node:fs';
import * as path from 'node:path';
import { askGit, gitRootOf, runGit } from './git';

export const GITMODULES = '.gitmodules';

export function parseGitmodules(text: string): { name: string; path: string; url?: string }[] {
  return text.split(/^\s*\[submodule\s+/m).flatMap((section) => {
    const valueOf = (key: string): string | undefined =>
      new RegExp(String.raw`^\s*${key}\s*=\s*(?:"(.*)"|([^#;\n]*[^#;\s]))`, 'im').exec(section)?.slice(1).join('');
    const [name, folder] = [/^"(.*)"\]/.exec(section)?.[1], valueOf('path')];
    if (name === undefined || folder === undefined) return [];
    return { name, path: path.posix.normalize(folder).replace(/\/$/, ''), url: valueOf('url') };
  });
}

/** The commit of each submodule of a work tree by its folder, and of those within them. */
export function submodulesAt(root: string): Map<string, string> {
  const found = new Map<string, string>();
  if (gitRootOf(root) === undefined || !fs.existsSync(path.join(root, GITMODULES))) return found;
  const listing = askGit(root, ['ls-files', '-z', '--stage']);
  for (const [, commit = '', folder = ''] of listing.matchAll(/(?<=^|\0)160000 (\w+) \d\t([^\0]*)/g)) {
    found.set(folder, commit);
    for (const [inner, id] of submodulesAt(path.join(root, folder))) found.set(`${folder}/${inner}`, id);
  }
  return found;
}

/** Where git's objects are: a folder to run it in, and the options that make it look there. */
export interface Store {
  readonly cwd: string;
  readonly options: readonly string[];
}

/** The store that has a submodule's commit. Git keeps one below its own folder after the submodule has been removed. */
export function submoduleStore(
  parent: Store,
  folder: string,
  name: string | undefined,
  commit: string,
): Store | undefined {
  const has = ({ cwd, options }: Store): boolean => runGit(cwd, [...options, 'cat-file', '-e', commit]).status === 0;
  const checkout = { cwd: path.join(parent.cwd, folder), options: [] };
  if (fs.existsSync(path.join(checkout.cwd, '.git')) && has(checkout)) return checkout;
  // One that is there and not checked out is missing from the work tree, so a commit has to lack it too.
  const isEmpty =
    fs.statSync(checkout.cwd, { throwIfNoEntry: false })?.isDirectory() && fs.readdirSync(checkout.cwd).length === 0;
  if (name === undefined || isEmpty) return undefined;
  const homes = askGit(parent.cwd, [...parent.options, 'rev-parse', '--git-dir', '--git-common-dir']);
  return [...new Set(homes.trim().split('\n'))]
    .map((home) => path.resolve(parent.cwd, home, 'modules', name))
    .filter((cwd) => fs.existsSync(cwd))
    .map((cwd) => ({ cwd, options: ['--git-dir=.', '--work-tree=.'] }))
    .find(has);
}
