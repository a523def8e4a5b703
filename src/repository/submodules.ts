import * as path from 'node:path';
import { GITMODULES, parseGitmodules } from '../core/system/submodules';
import { grafted, type Artifact } from './artifact';
import { childOf, isBelow, parentOf, textOf, typeOf, type Files } from './files';

/** Gives a submodule that the clone lacks from somewhere else, or says why it cannot. */
export type SubmoduleReader = (url: string, commit: string | undefined) => Artifact | string | undefined;

interface Submodule {
  readonly commit?: string;
  readonly url?: string;
}

/** By folder. A copy without git's records shows a submodule only as a listed folder with nothing in it. */
export function submodulesOf(files: Files): Map<string, Submodule> {
  const listedIn = (folder: string) => {
    const file = childOf(folder, GITMODULES);
    const listed = typeOf(files, file) === 'file' ? parseGitmodules(textOf(files.read(file))) : [];
    return listed.map(({ path: inner, url }) => [childOf(folder, inner), url] as const);
  };
  const top = listedIn('');
  const commits = (top.length > 0 && files.submodules?.()) || new Map<string, string>();
  const found = new Map<string, Submodule>();
  for (const [folder, url] of [...top, ...[...commits.keys()].flatMap(listedIn)]) {
    if (commits.has(folder) || files.list(folder).size === 0) found.set(folder, { url, commit: commits.get(folder) });
  }
  return found;
}

/** A relative URL starts from that of the repository which has the submodule. */
function resolveUrl(url: string | undefined, parent: string | undefined): string | undefined {
  // Flux takes no scp-like address, but go-git does for a submodule.
  if (!url?.startsWith('.')) return url?.replace(/^([^/:]+@[^/:]+):\/?/, 'ssh://$1/');
  const [, host, rest = ''] = /^(\w+:\/\/[^/]*)(.*)$/.exec(parent ?? '') ?? [];
  return host && host + path.posix.join('/', rest, url);
}

/** The files of the repository at `url` with all its submodules, and a gap for each that cannot be had. */
export function withSubmodules(files: Artifact, url: string | undefined, read: SubmoduleReader): Artifact {
  const submodules = submodulesOf(files);
  const urlOf = (folder: string): string | undefined => {
    const parent = [...submodules.keys()].findLast((other) => isBelow(other, parentOf(folder)));
    return resolveUrl(submodules.get(folder)?.url, parent === undefined ? url : urlOf(parent));
  };
  let tree = files;
  for (const [folder, { commit }] of submodules) {
    if (files.list(folder).size > 0) continue;
    const own = urlOf(folder);
    const found = own === undefined ? undefined : read(own, commit);
    if (typeof found === 'object') {
      // A folder that stands in for a repository may name that repository as its submodule.
      tree = grafted(tree, folder, found.standIns?.length ? found : withSubmodules(found, own, read));
    } else {
      const lack = commit ? `whose commit ${commit.slice(0, 12)} is not in this clone` : 'that is not checked out';
      tree = { ...tree, gaps: [...tree.gaps, { folder, source: `a submodule ${lack}${found ?? ''}`, commit }] };
    }
  }
  return tree;
}
