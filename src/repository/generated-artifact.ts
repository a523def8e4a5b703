import { ignoreFilter } from '../flux/ignore';
import { isObject, listAt, setKey, stringAt, valueAt, type JsonValue } from '../core/json';
import { emitDocument } from '../core/yaml/emit';
import { parseYaml } from '../core/yaml/read';
import type { Artifact, Gap } from './artifact';
import { childOf, clampPath, filesBelow, isBelow, listingOf, nameOf, parentOf, typeOf } from './files';
import { globMatcher } from './glob';

const GLOB = /[*?[\]]/;

/** A file on its way into the artifact. */
interface Copied {
  readonly repositoryPath: string | undefined;
  read(): Uint8Array;
}

export interface GeneratedArtifact {
  readonly artifact: Artifact;
  /** The first copy operation that fails, which keeps the whole artifact from being made. */
  readonly failure?: { readonly index: number; readonly reason: string };
}

/** Follows the `copy` list of an ArtifactGenerator. `sourceOf` describes a source that is not this repository. */
export function generateArtifact(
  operations: readonly JsonValue[],
  sourceOf: (alias: string) => Artifact | string,
  excludesBelowFrom = false,
): GeneratedArtifact {
  const copied = new Map<string, Copied>();
  const gaps: Gap[] = [];
  let failure: GeneratedArtifact['failure'];

  for (const [index, operation] of operations.entries()) {
    const [, alias = '', from = ''] = /^@([^/]*)\/(.*)$/s.exec(stringAt(operation, 'from') ?? '') ?? [];
    const written = (stringAt(operation, 'to') ?? '').replace(/^@artifact/, '');
    const to = clampPath(written);
    const strategy = stringAt(operation, 'strategy');
    const source = sourceOf(alias);
    if (typeof source === 'string' || strategy === 'Extract') {
      gaps.push({ folder: to, source: typeof source === 'string' ? source : `the archive ${from}` });
      continue;
    }
    const fixedPart = clampPath(from.replace(/[^/]*[*?[].*$/s, ''));
    const inherited = source.gaps.filter((gap) => isBelow(gap.folder, fixedPart) || isBelow(fixedPart, gap.folder));
    gaps.push(...inherited.map((gap) => ({ ...gap, folder: to })));

    const intoFolder = written.endsWith('/') || [...copied.keys()].some((file) => file.startsWith(`${to}/`));
    const copies = copiesOf(source, from, to, intoFolder);
    if (copies.length === 0 && inherited.length === 0) failure ??= { index, reason: `${from} matches no file` };

    const matches = exclusionOf(listAt(operation, 'exclude'));
    const isGlob = GLOB.test(from);
    const base = isGlob ? fixedPart : clampPath(from);
    const below = (folder: string, file: string): string => file.slice(folder === '' ? 0 : folder.length + 1);
    // Before source-watcher 2.2, what lies in a folder is matched only by its path from there.
    const isExcluded = (file: string, match: string): boolean => {
      if (excludesBelowFrom) return matches(file) || matches(below(base, file));
      return matches(file === match ? file : below(match, file));
    };
    const kept = copies.filter(
      ([match]) => (!isGlob && typeOf(source, match) === 'folder') || !isExcluded(match, match),
    );
    if (isGlob && copies.length > 0 && kept.length === 0 && inherited.length === 0)
      failure ??= { index, reason: `all that ${from} matches is excluded` };

    for (const [match, target] of kept) {
      const isFile = typeOf(source, match) === 'file';
      const isSkipped = (file: string): boolean =>
        file !== match && (isExcluded(file, match) || isSkipped(parentOf(file)));
      for (const file of isFile ? [match] : filesBelow(source, match)) {
        if (isSkipped(file)) continue;
        const rest = below(match, file);
        const destination = isFile ? target : childOf(target, rest);
        const next = { repositoryPath: source.repositoryPath(file), read: () => source.read(file) };
        const previous = strategy === 'Merge' ? copied.get(destination) : undefined;
        copied.set(destination, previous ? merged(previous, next) : next);
      }
    }
  }
  return { artifact: artifactOf(copied, gaps), failure };
}

/** Each file or folder that `from` names, and where it goes. */
function copiesOf(source: Artifact, from: string, to: string, intoFolder: boolean): [string, string][] {
  if (!GLOB.test(from)) {
    const match = clampPath(from);
    const type = typeOf(source, match);
    if (type === undefined) return [];
    return [[match, type === 'file' && !intoFolder ? to : clampPath(childOf(to, nameOf(match)))]];
  }
  let matches = [''];
  for (const step of from.split('/')) {
    const isMatch = globMatcher(step, false);
    matches = matches.flatMap((folder) =>
      [...source.list(folder).keys()].filter(isMatch).map((name) => childOf(folder, name)),
    );
  }
  // Only `folder/**` drops the folder from the path; other globs keep all of it.
  const prefix = from.endsWith('/**') ? from.slice(0, -2) : '';
  return matches.map((match) => [match, childOf(to, match.startsWith(prefix) ? match.slice(prefix.length) : match)]);
}

function exclusionOf(globs: readonly JsonValue[]): (file: string) => boolean {
  const tests = globs
    .filter((glob) => typeof glob === 'string')
    .map((glob) => {
      const isMatch = globMatcher(glob, true);
      return (file: string) => isMatch(glob.includes('/') ? file : nameOf(file));
    });
  return (file) => file !== '' && tests.some((test) => test(file));
}

/** The `Merge` strategy, which is Helm's for values: maps merge, all else replaces. */
function merged(base: Copied, overlay: Copied): Copied {
  const merge = (a: JsonValue | undefined, b: JsonValue): JsonValue => {
    if (!isObject(a) || !isObject(b)) return b;
    const result = { ...a };
    for (const [key, value] of Object.entries(b)) setKey(result, key, merge(valueAt(a, key), value));
    return result;
  };
  const read = (): Uint8Array => {
    const values: JsonValue[] = [];
    for (const file of [base, overlay]) {
      const { documents, findings } = parseYaml(file.read(), '');
      // Whatever reads a broken file next reports it.
      if (findings.some((finding) => finding.severity === 'error')) return file.read();
      values.push(documents[0]?.value ?? {});
    }
    return Buffer.from(emitDocument(values.reduce(merge)));
  };
  return { repositoryPath: overlay.repositoryPath, read };
}

function artifactOf(copied: ReadonlyMap<string, Copied>, gaps: readonly Gap[]): Artifact {
  const isIgnored = ignoreFilter({ textIn: () => undefined, subfolders: () => [] });
  const artifact: Artifact = {
    gaps,
    list: listingOf([...copied.keys()].filter((file) => !isIgnored(file))),
    read: (file) => copied.get(file)?.read() ?? new Uint8Array(),
    repositoryPath(file) {
      if (copied.has(file)) return copied.get(file)?.repositoryPath;
      // A folder is where its files came from.
      for (const inner of filesBelow(artifact, file)) {
        const rest = file === '' ? `/${inner}` : inner.slice(file.length);
        const original = `/${copied.get(inner)?.repositoryPath}`;
        if (original.endsWith(rest)) return original.slice(1, -rest.length);
      }
      return undefined;
    },
    whyMissing: () => 'the ArtifactGenerator copies nothing there',
  };
  return artifact;
}
