import { FluxcdkError } from '../errors';
import { groupBy } from '../object-set';
import { once } from '../stored-kind';
import { gitFailure, runGit } from './git';
import { MAX_FILE_BYTES } from './limits';
import { tooLarge } from './read';
import { GITMODULES, parseGitmodules, submoduleStore, type Store } from './submodules';

/** A folder as a commit has it. Paths are relative to the folder, with forward slashes. */
export interface CommitFiles {
  readonly names: readonly string[];
  /** The commit of each submodule by its folder. One whose commit git does not have has no files. */
  readonly submodules: ReadonlyMap<string, string>;
  /** Fetches many files at once, where `read` takes two processes for each. */
  fetch(files: readonly string[]): void;
  read(file: string): Buffer;
}

interface Blob {
  /** That of the repository, or the submodule, that has it. */
  readonly store: Store;
  readonly id: string;
}

function output({ cwd, options }: Store, args: readonly string[], input?: string): Buffer {
  const result = runGit(cwd, [...options, ...args], input);
  if (result.status !== 0) throw gitFailure(cwd, result);
  return result.stdout;
}

/** The commit that a ref names, if it names one. `HEAD` names none before the first commit. */
export function commitOf(folder: string, ref: string): string | undefined {
  const parse = (revision: string): string | undefined => {
    const result = runGit(folder, ['rev-parse', '--verify', '--quiet', revision]);
    if (result.status === 0) return result.stdout.toString().trim();
    if (result.status !== 1 && ref === 'HEAD') throw gitFailure(folder, result);
    return undefined;
  };
  if (ref === 'HEAD') return parse(ref);
  // In two steps, since a suffix would become part of a ref such as `:/text`. No ref starts with a dash.
  const object = ref.startsWith('-') ? undefined : parse(ref);
  return object && /^\w+$/.test(object) ? parse(`${object}^{commit}`) : undefined;
}

/** Flux leaves out symbolic links, and so does this. */
function* blobsOf(
  store: Store,
  commit: string,
  prefix: string,
  submodules: Map<string, string>,
): Generator<[string, Blob]> {
  const listing = output(store, ['ls-tree', '-r', '-z', commit]).toString();
  const listed = once(() => {
    const { stdout } = runGit(store.cwd, [...store.options, 'cat-file', 'blob', `${commit}:${GITMODULES}`]);
    return parseGitmodules(stdout.toString());
  });
  for (const [, mode, id = '', file = ''] of listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g)) {
    if (mode?.startsWith('100')) yield [prefix + file, { store, id }];
    if (mode !== '160000') continue;
    submodules.set(prefix + file, id);
    const inner = submoduleStore(store, file, listed().find(({ path }) => path === file)?.name, id);
    if (inner) yield* blobsOf(inner, id, `${prefix}${file}/`, submodules);
  }
}

/** The blobs by id, but for those past the size limit. */
function* contentsOf(store: Store, ids: readonly string[]): Generator<[string, Buffer]> {
  const lines = (list: readonly string[]): string => list.map((id) => `${id}\n`).join('');
  const headers = output(store, ['cat-file', '--batch-check'], lines(ids)).toString().trim().split('\n');
  const blobs = headers.flatMap((header) => {
    const [id = '', , size] = header.split(' ');
    if (size === undefined) throw new FluxcdkError(`git could not read the commit: object ${id} is missing.`);
    return Number(size) > MAX_FILE_BYTES ? [] : [{ id, skip: header.length + 1, size: Number(size) }];
  });
  const all = output(store, ['cat-file', '--batch'], lines(blobs.map(({ id }) => id)));
  let offset = 0;
  for (const { id, skip, size } of blobs) {
    yield [id, all.subarray(offset + skip, offset + skip + size)];
    offset += skip + size + 1;
  }
}

/** Reads from git's objects: neither the working tree nor the index is touched. */
export function commitFiles(folder: string, commit: string): CommitFiles {
  const submodules = new Map<string, string>();
  const blobs = new Map(blobsOf({ cwd: folder, options: [] }, commit, '', submodules));
  const contents = new Map<string, Buffer>();
  const fetch = (files: readonly string[]): void => {
    const wanted = files.flatMap((file) => blobs.get(file) ?? []).filter(({ id }) => !contents.has(id));
    for (const group of groupBy(wanted, (blob) => blob.store.cwd).values()) {
      for (const [id, content] of contentsOf(group[0].store, [...new Set(group.map((blob) => blob.id))]))
        contents.set(id, content);
    }
  };
  return {
    names: [...blobs.keys()],
    submodules,
    fetch,
    read(file) {
      const blob = blobs.get(file);
      if (!blob) throw new FluxcdkError(`${file} is not in commit ${commit}.`);
      fetch([file]);
      const content = contents.get(blob.id);
      if (!content) throw tooLarge(file);
      return content;
    },
  };
}
