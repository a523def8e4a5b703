import { IGNORE_FILE, ignoreFilter, type IgnoreFiles, type IgnoreOptions } from '../flux/ignore';
import { decodeUtf8 } from '../core/system/read';
import { memoize } from '../core/memoize';
import { childOf, isBelow, typeOf, type EntryType, type Files } from './files';

/** A part of an artifact that comes from somewhere else than this repository. */
export interface Gap {
  readonly folder: string;
  /** What fills it, such as `GitRepository.source.toolkit.fluxcd.io flux-system/shared`. */
  readonly source: string;
}

/** The files of a source, as the controllers get them. */
export interface Artifact extends Files {
  readonly gaps: readonly Gap[];
  /** Where a file or folder is in the repository. */
  repositoryPath(file: string): string | undefined;
  /** Why a path that the repository has is not in the artifact. */
  whyMissing?(file: string): string | undefined;
}

export interface ArtifactOptions extends IgnoreOptions {
  /** The only folders that are checked out, if there are any. */
  readonly sparse?: readonly string[];
  readonly gaps?: readonly Gap[];
}

export function ignoreFilesOf(files: Files): IgnoreFiles {
  return {
    textIn: (folder) =>
      files.list(folder).get(IGNORE_FILE) === 'file'
        ? decodeUtf8(files.read(childOf(folder, IGNORE_FILE)), childOf(folder, IGNORE_FILE))
        : undefined,
    subfolders: (folder) => [...files.list(folder)].flatMap(([name, type]) => (type === 'folder' ? [name] : [])),
  };
}

/** What source-controller packs: no links, no ignored files, and so no folder that has nothing else. */
export function repositoryArtifact(files: Files, options: ArtifactOptions = {}): Artifact {
  const { sparse = [], gaps = [] } = options;
  const isIgnored = ignoreFilter(ignoreFilesOf(files), options);
  const isCheckedOut = (file: string): boolean => sparse.length === 0 || sparse.some((part) => isBelow(part, file));
  const isPacked = memoize((file: string): boolean => {
    const type = typeOf(files, file);
    if (type !== 'folder') return type === 'file' && isCheckedOut(file) && !isIgnored(file);
    return [...files.list(file).keys()].some((name) => isPacked(childOf(file, name)));
  });

  return {
    gaps,
    isPartial: files.isPartial,
    list: memoize(
      (folder) =>
        new Map<string, EntryType>([...files.list(folder)].filter(([name]) => isPacked(childOf(folder, name)))),
    ),
    read: (file) => files.read(file),
    repositoryPath: (file) => file,
    whyMissing(file) {
      const steps = file.split('/');
      const link = steps.map((_, i) => steps.slice(0, i + 1).join('/')).find((part) => typeOf(files, part) === 'link');
      if (link !== undefined) return `${link} is a symbolic link, and Flux leaves those out of a source`;
      const type = typeOf(files, file);
      if (type === undefined) return files.isIgnored?.(file) ? 'git ignores it, so it is never committed' : undefined;
      if (type === 'folder' && files.list(file).size === 0) return 'it is an empty folder, which Git cannot store';
      if (!isCheckedOut(file)) return "the source's sparseCheckout leaves it out";
      return "a .sourceignore, the source's spec.ignore or Flux's default ignore list leaves it out";
    },
  };
}
