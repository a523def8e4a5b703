import * as path from 'node:path';
import { IGNORE_FILE, ignoreFilter, type IgnoreFiles, type IgnoreOptions } from '../flux/ignore';
import { decodeUtf8 } from '../core/system/read';
import type { StandIn } from '../core/fleet';
import { memoize } from '../core/memoize';
import { childOf, isBelow, listingOf, typeOf, type EntryType, type Files } from './files';

/** A part of an artifact that cannot be read here. */
export interface Gap {
  readonly folder: string;
  /** What fills it, such as `GitRepository.source.toolkit.fluxcd.io flux-system/shared`. */
  readonly source: string;
  /** That of a submodule. */
  readonly commit?: string;
}

/** The files of a source, as the controllers get them. */
export interface Artifact extends Files {
  readonly gaps: readonly Gap[];
  /** Whether any of it comes from outside this repository. */
  readonly isOther?: boolean;
  readonly standIns?: readonly StandIn[];
  /** Where a file or folder is, from the repository's root. See `isOutside`. */
  repositoryPath(file: string): string | undefined;
  /** Why a path that the repository has is not in the artifact. */
  whyMissing?(file: string): string | undefined;
  /** Whether it is there only if `flux push artifact` is told to take it. */
  mayLack?(file: string): boolean;
}

/** Whether a `repositoryPath` starts with the URL that its file was fetched from. */
export const isFetched = (place: string): boolean => place.includes('://');

/** Whether a `repositoryPath` leads out of the repository. */
export function isOutside(place: string): boolean {
  return isFetched(place) || isBelow('..', place) || path.isAbsolute(place);
}

/** All of these files, which lie at `place`. */
export function artifactAt(files: Files, place = ''): Artifact {
  return {
    gaps: [],
    isPartial: files.isPartial,
    isOther: isOutside(place),
    list: (folder) => files.list(folder),
    read: (file) => files.read(file),
    submodules: () => files.submodules?.() ?? new Map(),
    repositoryPath: (file) => (file === '' ? place : childOf(place, file)),
    whyMissing: (file) =>
      !typeOf(files, file) && files.isIgnored?.(file) ? 'git ignores it, so it is never committed' : undefined,
  };
}

/** The files for which `reasonAgainst` has none. Links go too, and so does a folder that has nothing else. */
export function filtered(whole: Artifact, reasonAgainst: (file: string) => string | undefined): Artifact {
  const isKept = memoize((file: string): boolean => {
    const type = typeOf(whole, file);
    if (type !== 'folder') return type === 'file' && reasonAgainst(file) === undefined;
    return [...whole.list(file).keys()].some((name) => isKept(childOf(file, name)));
  });
  const whyMissing = (file: string): string | undefined => {
    const steps = file.split('/');
    const link = steps.map((_, i) => steps.slice(0, i + 1).join('/')).find((part) => typeOf(whole, part) === 'link');
    if (link !== undefined) return `${link} is a symbolic link, and Flux leaves those out of a source`;
    const type = typeOf(whole, file);
    if (type !== 'folder') return type ? reasonAgainst(file) : whole.whyMissing?.(file);
    const [first] = whole.list(file).keys();
    return first === undefined ? 'it is an empty folder, which Git cannot store' : whyMissing(childOf(file, first));
  };
  return {
    ...whole,
    list: memoize(
      (folder) => new Map<string, EntryType>([...whole.list(folder)].filter(([name]) => isKept(childOf(folder, name)))),
    ),
    whyMissing,
  };
}

/** What an artifact takes over from those that it is made of. */
export function madeOf(parts: readonly Artifact[]): Pick<Artifact, 'isOther' | 'standIns'> {
  return { isOther: parts.some((part) => part.isOther), standIns: parts.flatMap((part) => part.standIns ?? []) };
}

/** An artifact in which `to` is what another one has at `from`. */
export function grafted(base: Artifact, to: string, part: Artifact, from = ''): Artifact {
  const rebased = (file: string, old: string, next: string): string =>
    path.posix.join('/', next, file.slice(old.length)).replace(/^\/|\/$/g, '');
  const locate = (file: string): [Artifact, string] =>
    isBelow(to, file) ? [part, rebased(file, to, from)] : [base, file];
  const type = typeOf(part, from);
  const above = listingOf(type ? [type === 'folder' ? childOf(to, '.') : to] : []);
  const gaps = part.gaps.flatMap((gap) => {
    if (isBelow(from, gap.folder)) return { ...gap, folder: rebased(gap.folder, from, to) };
    return isBelow(gap.folder, from) ? { ...gap, folder: to } : [];
  });
  const at =
    <Result>(ask: (artifact: Artifact, file: string) => Result) =>
    (file: string): Result =>
      ask(...locate(file));
  return {
    ...base,
    ...madeOf([base, part]),
    gaps: [...base.gaps, ...gaps],
    list: memoize((folder) =>
      isBelow(to, folder) ? part.list(rebased(folder, to, from)) : new Map([...base.list(folder), ...above(folder)]),
    ),
    read: at((artifact, file) => artifact.read(file)),
    repositoryPath: at((artifact, file) => artifact.repositoryPath(file)),
    whyMissing: at((artifact, file) => artifact.whyMissing?.(file)),
  };
}

function ignoreFilesOf(files: Files): IgnoreFiles {
  return {
    textIn: (folder) =>
      files.list(folder).get(IGNORE_FILE) === 'file'
        ? decodeUtf8(files.read(childOf(folder, IGNORE_FILE)), childOf(folder, IGNORE_FILE))
        : undefined,
    subfolders: (folder) => [...files.list(folder)].flatMap(([name, type]) => (type === 'folder' ? [name] : [])),
  };
}

/** What source-controller packs of the files that it has fetched. */
export function packed(fetched: Artifact, options: IgnoreOptions = {}): Artifact {
  const isIgnored = ignoreFilter(ignoreFilesOf(fetched), options);
  const reason = "a .sourceignore, the source's spec.ignore or Flux's default ignore list leaves it out";
  return filtered(fetched, (file) => (isIgnored(file) ? reason : undefined));
}

/** The same for this repository, and a source without settings. */
export function repositoryArtifact(files: Files, options?: IgnoreOptions): Artifact {
  return packed(artifactAt(files), options);
}
