import { posix } from 'node:path';
import { CONFIG_MAP, SECRET } from '../../../core/identity';
import { isObject, listAt, stringAt, valueAt, type JsonObject, type JsonValue } from '../../../core/json';
import { CIPHERTEXT, type Manifest } from '../../../core/manifest';
import { isBelow, nameOf, typeOf } from '../../../repository/files';
import type { Settings } from '../../../repository/build-settings';
import type { BuildInputs } from '../../../repository/inputs';
import { sourceOf } from '../../../repository/origin';
import { isRemote, resolveEntry } from '../../../repository/paths';
import { commentsAt } from '../comments';
import { Unconvertible, type Listed } from './model';
import { transformersOf } from './transformers';

/** What is left of an overlay once all that can become code is taken out of it. */
export interface Residue {
  readonly name: string;
  /** Those of its settings that may act on what is left. */
  readonly settings: JsonObject;
  /** The files that the settings name. */
  readonly inputs: ReadonlyMap<string, Uint8Array>;
  readonly parts: readonly Part[];
}

export type Part =
  | { readonly remote: Listed }
  | { readonly file: string; readonly content: Uint8Array }
  /** A path below the root that stays where it is. */
  | { readonly inPlace: string }
  | { readonly overlay: Residue };

export interface Split {
  readonly residue?: Residue;
  /** The objects that are not in the residue. */
  readonly converted: readonly Manifest[];
  readonly notes: readonly string[];
}

const GENERATORS = { configMapGenerator: CONFIG_MAP.kind, secretGenerator: SECRET.kind };
const FLUX_FILE = /^gotk-(components|sync)\.ya?ml$/;

/** Takes out of a build what only kustomize can make: remote bases, and ciphertext that an overlay changes. */
export function splitBuild(
  inputs: BuildInputs,
  objects: readonly Manifest[],
  options: { readonly isEntry: boolean; readonly pinned: ReadonlySet<string> },
): Split {
  const { artifact } = inputs;
  const [top, fromSpec] = inputs.settings.slice(-2) as [Settings, Settings];
  const byFolder = new Map(inputs.settings.flatMap((each) => (each.file ? [[each.folder, each] as const] : [])));
  const notes = new Set<string>();
  // The files of Flux's own folder, below the root.
  const untouched = new Set<string>();
  const generated = new Set<Manifest>();

  const entriesOf = (settings: Settings) =>
    [settings, ...(settings === top ? [fromSpec] : [])].flatMap(({ body, origin }) =>
      ['resources', 'bases', 'components'].flatMap((field) =>
        listAt(body, field).flatMap((entry, index) =>
          typeof entry === 'string'
            ? { entry, target: resolveEntry(settings.folder, entry) ?? '', at: () => origin.locate([field, index]) }
            : [],
        ),
      ),
    );
  const leave = (target: string): void => {
    const settings = byFolder.get(target);
    untouched.add(settings?.file?.repositoryPath ?? target);
    for (const inner of settings ? entriesOf(settings) : []) if (!isRemote(inner.entry)) leave(inner.target);
  };
  const isFluxOwn = (target: string): boolean =>
    options.isEntry && [nameOf(target), ...artifact.list(target).keys()].some((name) => FLUX_FILE.test(name));

  const generatorsOf = (settings: Settings, files: Map<string, Uint8Array>): JsonObject => {
    const kept = Object.entries(GENERATORS).map(([field, kind]): [string, JsonValue[]] => [
      field,
      listAt(settings.body, field).flatMap((generator) => {
        const name = stringAt(generator, 'name') ?? '';
        const opaque = opaqueInput(generator, settings, inputs);
        if (!opaque || !isObject(generator)) return [];
        const object = objects.find(({ id }) => id.kind === kind && id.name === name);
        if (!object || generator.behavior)
          throw new Unconvertible(
            `${kind} ${name} is generated from ${opaque}, and its name or other objects depend on that.`,
          );
        generated.add(object);
        notes.add(`${kind} ${name} is generated from ${opaque}.`);
        return withCopiedInputs(generator, settings, inputs, files);
      }),
    ]);
    return Object.fromEntries(kept.filter(([, list]) => list.length > 0));
  };

  const prune = (settings: Settings): (() => Residue) | undefined => {
    const parts = entriesOf(settings).flatMap(({ entry, target, at }): (() => Part)[] => {
      if (isRemote(entry)) return [() => ({ remote: { entry, comments: commentsAt(settings.file, at()?.line) } })];
      if (isFluxOwn(target)) {
        leave(target);
        return [() => ({ inPlace: target })];
      }
      const inner = byFolder.get(target);
      const overlay = inner && prune(inner);
      if (overlay) return [() => ({ overlay: overlay() })];
      const file = typeOf(artifact, target) === 'file' ? inputs.opened.get(target) : undefined;
      if (!file || !options.pinned.has(file.repositoryPath)) return [];
      notes.add(`${file.repositoryPath} is encrypted and an overlay changes it, so it keeps that overlay.`);
      return [() => ({ file: nameOf(target), content: file.content })];
    });
    const files = new Map<string, Uint8Array>();
    const generators = generatorsOf(settings, files);
    if (parts.length + Object.keys(generators).length === 0) return undefined;
    // Which patches still matter is known only once the whole tree has been seen.
    return () => {
      const built = parts.map((part) => part());
      const hasRemote = built.some(holdsRemote);
      const own = transformersOf(settings, inputs, { kept, converted, hasRemote, files });
      const { generatorOptions } = settings.body;
      const shared: JsonObject = Object.keys(generators).length > 0 && generatorOptions ? { generatorOptions } : {};
      return {
        name: nameOf(settings.folder),
        settings: { ...own, ...generators, ...shared },
        inputs: files,
        parts: built,
      };
    };
  };

  const finish = prune(top);
  const isKept = (object: Manifest): boolean => {
    const { file = '', generatedFrom } = sourceOf(object) ?? {};
    return generated.has(object) || untouched.has(file) || (!generatedFrom && options.pinned.has(file));
  };
  const [kept, converted] = [objects.filter(isKept), objects.filter((object) => !isKept(object))];
  return { residue: finish?.(), converted, notes: [...notes] };
}

function holdsRemote(part: Part): boolean {
  return 'remote' in part || ('overlay' in part && part.overlay.parts.some(holdsRemote));
}

/** A generator's file is `path` or `key=path`. */
function splitInput(entry: string): [key: string | undefined, source: string] {
  const [, key, source = entry] = /^([^=/]*)=(.*)$/s.exec(entry) ?? [];
  return [key, source];
}

function opaqueInput(generator: JsonValue, { folder }: Settings, inputs: BuildInputs): string | undefined {
  const entries = [...listAt(generator, 'files'), ...listAt(generator, 'envs'), valueAt(generator, 'env')];
  const sources = entries.flatMap((entry) => (typeof entry === 'string' ? [splitInput(entry)[1]] : []));
  if (sources.some(isRemote)) return 'a remote file';
  const files = sources.flatMap((source) => inputs.opened.get(resolveEntry(folder, source) ?? '') ?? []);
  return files.some((file) => file.includes(CIPHERTEXT)) ? 'an encrypted file' : undefined;
}

function withCopiedInputs(
  generator: JsonObject,
  { folder }: Settings,
  inputs: BuildInputs,
  files: Map<string, Uint8Array>,
): JsonObject {
  const copy = (entry: JsonValue): JsonValue => {
    if (typeof entry !== 'string') return entry;
    const [key, source] = splitInput(entry);
    const target = resolveEntry(folder, source) ?? '';
    const file = isRemote(source) ? undefined : inputs.opened.get(target);
    if (!file) return entry;
    const name = isBelow(folder, target) ? posix.relative(`/${folder}`, `/${target}`) : `files/${target}`;
    files.set(name, file.content);
    return key === undefined ? name : `${key}=${name}`;
  };
  const result = { ...generator };
  for (const field of ['files', 'envs']) if (result[field]) result[field] = listAt(result, field).map(copy);
  if (result.env) result.env = copy(result.env);
  return result;
}
