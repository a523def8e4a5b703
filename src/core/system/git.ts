import * as fs from 'node:fs';
import * as path from 'node:path';
import { FluxcdkError } from '../errors';
import { memoize } from '../memoize';
import { groupBy } from '../object-set';
import { withLineFeeds } from '../text';
import { displayPath, findUp, isInside, realPathOf, toPosix } from './paths';
import { readFileBytes } from './read';
import { runProgram, runProgramSync, type RunResult } from './run';

/** A hook sets these for its own repository and folder, and we ask about others too. */
const OF_A_HOOK = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** The top level of the git work tree that holds a path. */
export function gitRootOf(start: string): string | undefined {
  return findUp(start, '.git');
}

/** Runs git on what is on this machine. */
export function runGit(cwd: string, args: readonly string[], input?: string): RunResult {
  const env = { LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', ...(gitRootOf(cwd) !== undefined && OF_A_HOOK) };
  // A repository's own settings must not get to start a program.
  return runProgramSync('git', ['-c', 'core.fsmonitor=false', ...args], { cwd, input, env });
}

/** Runs git in a scratch repository, to talk to a server. It has the user's logins, and never asks for one. */
export function runRemoteGit(cwd: string, args: readonly string[], signal?: AbortSignal): Promise<RunResult> {
  const silent = { GIT_TERMINAL_PROMPT: '0', GIT_ASKPASS: '', GCM_INTERACTIVE: 'never' };
  // ssh asks on the terminal, unless it has a program to ask instead.
  const ssh = { SSH_ASKPASS: 'false', SSH_ASKPASS_REQUIRE: 'force' };
  // Git's HTTP helper is a process of its own, which our time limit would not end.
  const stall = { GIT_HTTP_LOW_SPEED_LIMIT: '1', GIT_HTTP_LOW_SPEED_TIME: '60' };
  return runProgram('git', args, { cwd, signal, env: { LC_ALL: 'C', ...OF_A_HOOK, ...silent, ...ssh, ...stall } });
}

export function gitFailure(cwd: string, { stderr }: RunResult): FluxcdkError {
  return new FluxcdkError(`git cannot read ${displayPath(cwd)}: ${stderr.trim()}`);
}

/** Git's answer, which is empty for a plain no and outside a repository. If git cannot say, we do not guess. */
export function askGit(cwd: string, args: readonly string[], input?: string): string {
  const result = runGit(cwd, args, input);
  if (result.status === 0) return result.stdout.toString();
  if (result.status === 1 || result.stderr.includes('not a git repository (or any')) return '';
  throw gitFailure(cwd, result);
}

/** The files with a conflict, each with its text in the base (1), on our side (2) and on theirs (3). */
export function unmergedFiles(cwd: string): Map<string, (stage: 1 | 2 | 3) => string | undefined> {
  let listed = '';
  try {
    listed = askGit(cwd, ['ls-files', '--unmerged', '-z']);
  } catch (error) {
    // Where git cannot be run, nothing is being merged either.
    if (!(error instanceof FluxcdkError)) throw error;
  }
  const entries = listed.matchAll(/\d+ (\w+) (\d)\t([^\0]*)\0/g);
  return new Map(
    [...groupBy([...entries], (entry) => entry[3]!)].map(([file, own]) => [
      file,
      (stage) => {
        const id = own.find((entry) => Number(entry[2]) === stage)?.[1];
        return id && askGit(cwd, ['cat-file', 'blob', id]);
      },
    ]),
  );
}

/** Whether the last commit has this file. When git cannot say, the cautious answer is yes. */
export function isCommitted(file: string): boolean {
  const cwd = gitRootOf(path.dirname(file));
  if (cwd === undefined) return false;
  try {
    const name = toPosix(path.relative(cwd, file));
    const listed = runGit(cwd, ['--literal-pathspecs', 'ls-tree', '--name-only', 'HEAD', '--', name]);
    if (listed.status === 0) return listed.stdout.length > 0;
    // Status 1 means that there is no commit yet.
    return runGit(cwd, ['rev-parse', '--quiet', '--verify', 'HEAD']).status !== 1;
  } catch {
    return true;
  }
}

/**
 * Those of these files, named from `folder`, that git would leave out of a commit, or that are links to such a file.
 * A tracked file never is. Each is judged by the repository nearest to it, with one process for each repository.
 */
export function ignoredByGit(folder: string, files: readonly string[]): string[] {
  // Synth asks about thousands of files, often in folders that it has yet to make.
  const folderAt: (place: string) => { real: string; root: string; exists: boolean } = memoize((place) => {
    const above = path.dirname(place) === place ? undefined : folderAt(path.dirname(place));
    if (above && !(above.exists && fs.existsSync(place)))
      return { real: path.join(above.real, path.basename(place)), root: above.root, exists: false };
    const real = realPathOf(place);
    return { real, root: gitRootOf(real) ?? '', exists: true };
  });
  const places = files.flatMap((file) => {
    const absolute = path.resolve(folder, file);
    const { real, root, exists } = folderAt(path.dirname(absolute));
    const own = { file, place: path.join(real, path.basename(absolute)), root };
    const target = exists ? realPathOf(own.place) : own.place;
    return target === own.place ? own : [own, { file, place: target, root: folderAt(path.dirname(target)).root }];
  });
  const ignored = new Set<string>();
  for (const [root, group] of groupBy(places, (place) => place.root)) {
    if (root === '') continue;
    // With `./`, a name that starts with a colon is not taken for a pathspec's magic.
    const names = group.map(({ place }) => `./${toPosix(path.relative(root, place))}`);
    const found = new Set(askGit(root, ['check-ignore', '--stdin', '-z'], names.join('\0')).split('\0'));
    for (const [index, { file }] of group.entries()) if (found.has(names[index]!)) ignored.add(file);
  }
  return files.filter((file) => ignored.has(file));
}

/** The same for a walk through folders, which follows no links. Git is asked once for each repository that it enters. */
export function ignoreTest(): (file: string) => boolean {
  const rootOf = memoize(gitRootOf);
  const ignoredIn = memoize((root) => {
    const names = askGit(root, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
    return new Set(names.split('\0').flatMap((name) => (name === '' ? [] : path.resolve(root, name).normalize())));
  });
  return (file) => {
    const root = rootOf(path.dirname(file));
    if (root === undefined) return false;
    const ignored = ignoredIn(root);
    for (let place = file; place.length > root.length; place = path.dirname(place)) {
      if (ignored.has(place.normalize())) return true;
    }
    return false;
  };
}

/** The files at or below `scope` whose CRLF git stores as LF: https://git-scm.com/docs/gitattributes#_text */
function convertedFiles(root: string, scope: string): Set<string> {
  const within = isInside(root, scope) ? toPosix(path.relative(root, scope)) || '.' : '.';
  const list = ['--literal-pathspecs', 'ls-files', '-z', '--eol', '--cached', '--others', '--exclude-standard'];
  const listing = askGit(root, [...list, '--', within]);
  const isAutomatic = /true|input/.test(askGit(root, ['config', '--type=bool-or-str', 'core.autocrlf']));
  const converted = new Set<string>();
  for (const [, stored, seen, attribute = '', file = ''] of listing.matchAll(
    /i\/(\S*) +w\/(\S*) +attr\/([^\t]*?) *\t([^\0]*)\0/g,
  )) {
    const isGuessed = attribute === '' ? isAutomatic : attribute.startsWith('text=auto');
    const isText = isGuessed ? seen !== '-text' : attribute.startsWith('text');
    if (isText && stored !== 'crlf' && stored !== 'mixed') converted.add(path.join(root, file).normalize());
  }
  return converted;
}

/** Reads files at or below `scope` as git stores them. Git is asked once for each repository, and only for CRLF. */
export function storedReader(scope: string): (file: string) => Buffer {
  const convertedIn = memoize((root) => convertedFiles(root, realPathOf(path.resolve(scope))));
  return (file) => {
    const bytes = readFileBytes(file);
    if (!bytes.includes('\r\n')) return bytes;
    const real = realPathOf(path.resolve(file));
    const root = gitRootOf(path.dirname(real));
    if (root === undefined || !convertedIn(root).has(real.normalize())) return bytes;
    return withLineFeeds(bytes);
  };
}
