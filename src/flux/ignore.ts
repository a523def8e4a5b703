import * as fs from 'node:fs';
import * as path from 'node:path';
import { readFileText } from '../core/system/read';
import { memoize } from '../core/memoize';

export const IGNORE_FILE = '.sourceignore';

// These lists are asked about every file, so each is one expression. A name matches at any depth, as in git.
const ALWAYS = /(^|\/)(\.git\/|\.git(ignore|modules|attributes)(\/|$))/;
const CI_FILES = String.raw`\.travis|\.gitlab-ci|appveyor|\.drone|codeship-services|codeship-steps|\.goreleaser`;
const MEDIA = /\.(jpg|jpeg|gif|png|wmv|flv|tar\.gz|zip)(\/|$)/;
const BY_DEFAULT = new RegExp(
  [
    MEDIA.source,
    String.raw`(^|/)\.(github|circleci)/`,
    String.raw`(^|/)((${CI_FILES})\.yml|(cloudbuild|\.sops|\.flux)\.yaml)(/|$)`,
  ].join('|'),
);

/** Whether `flux push artifact` leaves a file out unless it is given `--ignore-paths`. It reads no `.sourceignore`. */
export const isLeftOutOfPush = (file: string): boolean => ALWAYS.test(file) || MEDIA.test(file);

/** Where ignore files come from. Paths are relative to the source's root, which is `''`. */
export interface IgnoreFiles {
  /** The text of a folder's `.sourceignore`. */
  textIn(folder: string): string | undefined;
  subfolders(folder: string): readonly string[];
}

export interface IgnoreOptions {
  /** The source's `spec.ignore`, which outranks the files. */
  readonly patterns?: string;
  /** A Bucket has no default list, and only the root's file counts. */
  readonly bucket?: boolean;
}

interface Pattern {
  readonly excludes: boolean;
  matches(file: string): boolean;
}

function parsePatterns(text = ''): Pattern[] {
  const lines = text.split(/\r?\n/).filter((line) => line.trim() !== '' && !line.startsWith('#'));
  // One matcher for each line: unlike git, Flux lets `!` bring back a file whose folder is excluded.
  return lines.map((line) => {
    const excludes = !line.startsWith('!');
    return { excludes, matches: matcherOf(excludes ? line : line.slice(1)) };
  });
}

function matcherOf(line: string): (file: string) => boolean {
  const ignore = require('ignore') as typeof import('ignore');
  const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add([line]);
  return (file) => matcher.ignores(file);
}

/** Says whether Flux leaves a file out of a source's artifact. */
export function ignoreFilter(files: IgnoreFiles, options: IgnoreOptions = {}): (file: string) => boolean {
  const own = parsePatterns(options.patterns);
  const patternsIn = memoize((folder) => (options.bucket && folder !== '' ? [] : parsePatterns(files.textIn(folder))));
  const hasPatternsBelow = (folder: string): boolean =>
    patternsIn(folder).length > 0 ||
    files
      .subfolders(folder)
      .some((name) => name !== '.git' && name !== 'node_modules' && hasPatternsBelow(path.posix.join(folder, name)));

  let usesDefaults: boolean | undefined;
  return (file) => {
    let verdict = own.findLast((pattern) => pattern.matches(file));
    for (let end = file.length; end > 0 && !verdict;) {
      end = file.lastIndexOf('/', end - 1);
      const inFolder = file.slice(end + 1);
      verdict = patternsIn(file.slice(0, Math.max(end, 0))).findLast((pattern) => pattern.matches(inFolder));
    }
    if (verdict) return verdict.excludes;
    if (options.bucket) return false;
    if (ALWAYS.test(file)) return true;
    // One pattern anywhere turns the default list off. Finding that out takes a walk, so it comes last.
    return BY_DEFAULT.test(file) && (usesDefaults ??= own.length === 0 && !hasPatternsBelow(''));
  };
}

/** `ignoreFilter` for a folder on disk. It takes a file's path below `root`, with forward slashes. */
export function sourceIgnore(root: string, options?: IgnoreOptions): (relativePath: string) => boolean {
  const entriesOf = (folder: string): fs.Dirent[] => {
    const absolute = path.join(root, folder);
    const isFolder = fs.existsSync(absolute) && fs.statSync(absolute).isDirectory();
    return isFolder ? fs.readdirSync(absolute, { withFileTypes: true }) : [];
  };
  const files: IgnoreFiles = {
    textIn: (folder) =>
      fs.existsSync(path.join(root, folder, IGNORE_FILE)) &&
      entriesOf(folder).some((entry) => entry.name === IGNORE_FILE && entry.isFile())
        ? readFileText(path.join(root, folder, IGNORE_FILE))
        : undefined,
    subfolders: (folder) => entriesOf(folder).flatMap((entry) => (entry.isDirectory() ? [entry.name] : [])),
  };
  return ignoreFilter(files, options);
}
