import * as fs from 'node:fs';
import * as path from 'node:path';
import type { JsonObject } from '../core/json';
import type { Manifest } from '../core/manifest';
import { memoize } from '../core/memoize';
import type { Origin } from '../core/origin';
import { once } from '../core/stored-kind';
import { isInside, toPosix } from '../core/system/paths';
import { readFileBytes } from '../core/system/read';
import { submodulesAt } from '../core/system/submodules';

export type EntryType = 'file' | 'folder' | 'link';

/** A tree of files. Paths are relative to its root, which is `''`, and have forward slashes. */
export interface Files {
  /** What a folder holds, by name. It is empty for anything else than a folder. */
  list(folder: string): ReadonlyMap<string, EntryType>;
  read(file: string): Uint8Array;
  /** Whether it is missing because git ignores it. */
  isIgnored?(file: string): boolean;
  /** The commit of each Git submodule, by its folder. */
  submodules?(): ReadonlyMap<string, string>;
  /** The file as an app made it, if one did. */
  made?(file: string): MadeFile | undefined;
  /** Whether it is only a part of the source, so that what is missing here may well be there. */
  readonly isPartial?: boolean;
}

/** A file that an app has made in memory. */
export interface MadeFile {
  /** Relative, with forward slashes. */
  readonly path: string;
  readonly content: string | Uint8Array;
  /** The file has each one's `written`, where there is that. */
  readonly objects: readonly Manifest[];
  /** What a `kustomization.yaml` holds, and the place of its Layer. */
  readonly list?: JsonObject;
  readonly origin?: Origin;
}

export function childOf(folder: string, name: string): string {
  return folder === '' ? name : `${folder}/${name}`;
}

export function parentOf(file: string): string {
  return file.slice(0, Math.max(0, file.lastIndexOf('/')));
}

export function nameOf(file: string): string {
  return file.slice(file.lastIndexOf('/') + 1);
}

export function isBelow(folder: string, file: string): boolean {
  return folder === '' || file === folder || file.startsWith(`${folder}/`);
}

/** A `spec.path` as Flux takes it: neither `../` nor a leading slash leads out of the source. */
export function clampPath(written: string): string {
  return path.posix.join('/', written).replace(/^\/|\/$/g, '');
}

/** Names are compared exactly, as in the controller's file system, whatever this one does about case. */
export function typeOf(files: Files, file: string): EntryType | undefined {
  return file === '' ? 'folder' : files.list(parentOf(file)).get(nameOf(file));
}

/** The files below a folder. */
export function* filesBelow(files: Files, folder: string, skip?: (name: string) => boolean): Generator<string> {
  for (const [name, type] of files.list(folder)) {
    if (type === 'file') yield childOf(folder, name);
    else if (type === 'folder' && !skip?.(name)) yield* filesBelow(files, childOf(folder, name), skip);
  }
}

/** For searching a file. Bytes that are not UTF-8 are refused only where it is parsed. */
export function textOf(content: Uint8Array): string {
  return Buffer.from(content.buffer, content.byteOffset, content.byteLength).toString();
}

/** How files on disk are seen, by their absolute paths. */
interface View {
  isIgnored(file: string): boolean;
  read(file: string): Uint8Array;
}

/** A folder on disk. Links are never followed, so nothing outside it is read. */
export function filesOnDisk(root: string, view: View = { isIgnored: () => false, read: readFileBytes }): Files {
  const isIgnored = (file: string): boolean => view.isIgnored(path.join(root, file));
  const files: Files = {
    list: memoize((folder) => {
      const entries = new Map<string, EntryType>();
      if (typeOf(files, folder) !== 'folder') return entries;
      for (const entry of fs.readdirSync(path.join(root, folder), { withFileTypes: true })) {
        if (entry.name === '.git' || isIgnored(childOf(folder, entry.name))) continue;
        entries.set(entry.name, entry.isFile() ? 'file' : entry.isDirectory() ? 'folder' : 'link');
      }
      return entries;
    }),
    read: memoize((file) => view.read(path.join(root, file))),
    isIgnored,
    submodules: once(() => submodulesAt(root)),
  };
  return files;
}

/** The listing of a tree that holds these files. */
export function listingOf(paths: Iterable<string>): Files['list'] {
  const folders = new Map<string, Map<string, EntryType>>();
  for (const file of paths) {
    for (let child = file; child !== ''; child = parentOf(child)) {
      const entries = folders.get(parentOf(child)) ?? new Map<string, EntryType>();
      folders.set(parentOf(child), entries.set(nameOf(child), child === file ? 'file' : 'folder'));
    }
  }
  return (folder) => folders.get(folder) ?? new Map();
}

export function filesInMemory(contents: ReadonlyMap<string, string | Uint8Array>): Files {
  return { list: listingOf(contents.keys()), read: memoize((file) => bytesOf(contents.get(file) ?? '')) };
}

const bytesOf = (content: string | Uint8Array): Uint8Array =>
  typeof content === 'string' ? Buffer.from(content) : content;

/** A tree with these files laid over it, and without the others that `isHidden` names. */
export function overlaid(
  base: Files,
  top: ReadonlyMap<string, MadeFile | Pick<MadeFile, 'content'>>,
  isHidden?: (file: string) => boolean,
): Files {
  const listTop = listingOf(top.keys());
  return {
    ...base,
    list: memoize((folder) => {
      const own = listTop(folder);
      const isShown = ([name, type]: [string, EntryType]): boolean =>
        !own.has(name) && !(type === 'file' && isHidden?.(childOf(folder, name)));
      const others = [...base.list(folder)].filter(isShown);
      return others.length > 0 ? new Map([...others, ...own]) : own;
    }),
    read: memoize((file) => bytesOf(top.get(file)?.content ?? base.read(file))),
    made(file) {
      const found = top.get(file);
      return found && 'objects' in found ? found : undefined;
    },
  };
}

/** One folder of a tree, as a tree of its own. */
export function subtree(files: Files, folder: string): Files {
  if (folder === '') return files;
  return {
    list: (inner) => files.list(inner === '' ? folder : childOf(folder, inner)),
    read: (file) => files.read(childOf(folder, file)),
    isIgnored: (file) => files.isIgnored?.(childOf(folder, file)) ?? false,
    isPartial: files.isPartial,
  };
}

/** A tree that holds nothing but another one, in this folder. */
export function mounted(files: Files, folder: string): Files {
  const above = listingOf([childOf(folder, '.')]);
  const inner = (file: string): string => file.slice(folder.length + 1);
  return {
    list: (other) => (isBelow(folder, other) ? files.list(inner(other)) : above(other)),
    read: (file) => files.read(inner(file)),
  };
}

/** The files of a folder on disk as they would be with these written and removed. Their paths are absolute. */
export function withFiles(
  base: Files,
  folder: string,
  written: readonly (readonly [file: string, content: string | Uint8Array])[],
  removed: readonly string[] = [],
): Files {
  if (written.length + removed.length === 0) return base;
  const below = (file: string): string => toPosix(path.relative(folder, file));
  const top = written.flatMap(([file, content]) =>
    isInside(folder, file) ? [[below(file), { content }] as const] : [],
  );
  const gone = new Set(removed.map(below));
  return overlaid(base, new Map(top), (file) => gone.has(file));
}
