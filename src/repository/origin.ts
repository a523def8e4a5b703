import * as path from 'node:path';
import { CONFIG_MAP, SECRET, formatKind, isKind } from '../core/identity';
import { isObject, jsonEquals, listAt, stringAt, valueAt } from '../core/json';
import type { FieldPath, JsonObject } from '../core/json';
import { CIPHERTEXT, amended, isEncrypted, manifestOf, type ImageMarker, type Manifest } from '../core/manifest';
import { groupBy } from '../core/object-set';
import { NO_ORIGIN, type Origin, type SourceLocation } from '../core/origin';
import { once } from '../core/stored-kind';
import { nameOf } from './files';
import type { BuildInputs } from './inputs';
import { patchesOf, placeInPatch, type Patch } from './patches';
import { isRemote, resolveEntry } from './paths';
import { originOfField } from './problems';
import type { SourceFile } from './source-file';

/** Where in the repository an object is written. */
export interface ObjectSource {
  /** Below the repository's root. For a generated object it is the kustomization file. */
  readonly file: string;
  /** The bytes of that file. */
  readonly content: Uint8Array;
  /** Set when a `configMapGenerator` or `secretGenerator` makes it: the files that go into it, below the root. */
  readonly generatedFrom?: readonly string[];
  /** Whether SOPS encrypted it, or a file that goes into it. */
  readonly encrypted: boolean;
  /** The object before any overlay or patch. */
  document(): Manifest | undefined;
}

interface RepositoryOrigin extends Origin {
  readonly source: ObjectSource;
}

/** The file behind an object that was read from a repository. An object of a remote base has none. */
export function sourceOf(manifest: Manifest): ObjectSource | undefined {
  return (manifest.origin as Partial<RepositoryOrigin>).source;
}

export function withSource(manifest: Manifest, file: SourceFile): Manifest {
  if (file.made) return manifest;
  const source = { ...placeOf(file), encrypted: isEncrypted(manifest.body), document: () => manifest };
  const origin: RepositoryOrigin = { locate: (field) => manifest.origin.locate(field), source };
  return { ...manifest, origin };
}

const placeOf = (file: SourceFile) => ({ file: file.repositoryPath, content: file.content });

/** Leads the objects that kustomize built back to their files. Files are parsed only once a line is needed. */
export class Tracer {
  private readonly names = new Map<SourceFile, Map<string, Manifest[]>>();
  private readonly patches = once(() => patchesOf(this.inputs));
  private readonly patchesHaveMarkers = once(() => this.patches().some(({ markers }) => markers !== undefined));

  constructor(
    private readonly inputs: BuildInputs,
    private readonly fallback: Origin,
  ) {}

  /** `from` is what kustomize says of the object: its file, or the file that generates it. */
  trace(body: JsonObject, from: string | undefined): Manifest {
    const built = manifestOf(body, NO_ORIGIN);
    const named = from === undefined ? undefined : this.inputs.opened.get(path.posix.join(this.inputs.folder, from));
    const generator = this.generatorOf(built, named);
    if (generator) return generator;

    // A patch that replaces all annotations takes kustomize's note along.
    const holder = () => this.inputs.resources.find((other) => closest(built, other.objects().manifests, true));
    const file = from === undefined ? holder() : named;
    if (!file) return { ...built, origin: this.inputs.remote[0]?.origin ?? this.fallback };

    const document = once(() => closest(built, this.namesakesIn(file, built) ?? file.objects().manifests, false));
    const origin: RepositoryOrigin = {
      source: { ...placeOf(file), encrypted: isEncrypted(body), document },
      locate: (field) => this.locate(built, document(), field) ?? { file: file.displayPath },
    };
    const made = file.made && document();
    const markers = file.hasMarkers() || this.patchesHaveMarkers() ? this.markersOf(built, document()) : [];
    if (!made) return { ...built, origin, ...(markers.length > 0 && { markers }) };
    // It keeps its construct, and all that the app knows of it.
    const ofConstruct = { ...origin, construct: made.origin.construct };
    return amended(made, { ...built, origin: ofConstruct, markers: markers.length > 0 ? markers : undefined });
  }

  /** Spares a large file from being searched for each of its objects. */
  private namesakesIn(file: SourceFile, built: Manifest): Manifest[] | undefined {
    const keyOf = ({ id }: Manifest): string => `${formatKind(id)} ${id.name}`;
    if (!this.names.has(file)) this.names.set(file, groupBy(file.objects().manifests, keyOf));
    return this.names.get(file)?.get(keyOf(built));
  }

  private locate(built: Manifest, document: Manifest | undefined, field?: FieldPath): SourceLocation | undefined {
    const value = field?.length ? valueAt(built.body, ...field) : undefined;
    if (field && value !== undefined && !jsonEquals(value, valueAt(document?.body, ...field))) {
      const isNew = valueAt(document?.body, ...field) === undefined;
      for (const patch of this.patchesFor(built, document).reverse()) {
        const place = placeInPatch(patch.value, field, (set) => (isObject(set) ? isNew : jsonEquals(set, value)));
        if (place) return patch.origin.locate(place);
      }
    }
    return document?.origin.locate(field);
  }

  private markersOf(built: Manifest, document: Manifest | undefined): ImageMarker[] {
    const holders = [{ value: document?.body, markers: document?.markers }, ...this.patchesFor(built, document)];
    // A marker whose value an overlay replaced no longer steers this object.
    return holders.flatMap(({ value, markers = [] }) =>
      markers.filter(({ field }) => valueAt(value, ...field) === valueAt(built.body, ...field)),
    );
  }

  private patchesFor({ id }: Manifest, document: Manifest | undefined): Patch[] {
    return this.patches().filter(({ target, value }) => {
      const kind = stringAt(target ?? value, 'kind');
      const name = target ? stringAt(target, 'name') : stringAt(value, 'metadata', 'name');
      const isPattern = name === undefined || /[^\w.-]/.test(name);
      return (kind ?? id.kind) === id.kind && (isPattern || name === id.name || name === document?.id.name);
    });
  }

  private generatorOf(built: Manifest, file: SourceFile | undefined): Manifest | undefined {
    const field = isKind(built.id, SECRET) ? 'secretGenerator' : isKind(built.id, CONFIG_MAP) && 'configMapGenerator';
    const settings = file && field && this.inputs.settings.find((candidate) => candidate.file === file);
    if (!settings) return undefined;
    const generators = listAt(settings.body, field);
    const names = generators.map((generator) => stringAt(generator, 'name') ?? '');
    const [name = ''] = names.filter((part) => built.id.name.includes(part)).sort((a, b) => b.length - a.length);
    const generator = generators[names.indexOf(name)];

    const unknown: FieldPath[] = [];
    const generatedFrom: string[] = [];
    let encrypted = false;
    const files = listAt(generator, 'files');
    for (const entry of [...files, ...listAt(generator, 'envs'), valueAt(generator, 'env')]) {
      if (typeof entry !== 'string') continue;
      const source = entry.slice(entry.indexOf('=') + 1);
      const key = entry.includes('=') ? entry.slice(0, entry.indexOf('=')) : nameOf(entry);
      const input = this.inputs.opened.get(resolveEntry(settings.folder, source) ?? '');
      const isCiphertext = field === 'secretGenerator' && input?.includes(CIPHERTEXT) === true;
      const isMissing = isRemote(source) && valueAt(built.body, 'data', key) === '';
      if (input) generatedFrom.push(input.repositoryPath);
      if (isCiphertext || isMissing) unknown.push(files.includes(entry) ? ['data', key] : ['data']);
      encrypted ||= isCiphertext;
    }
    const place = originOfField(settings.origin, [field, names.indexOf(name)]);
    const source = { ...placeOf(file), generatedFrom, encrypted, document: () => undefined };
    const origin: RepositoryOrigin = { source, locate: () => place.locate() };
    return { ...built, origin, ...(unknown.length > 0 && { unknown }) };
  }
}

/** The document that an object was built from. Overlays may have changed its name and its namespace. */
function closest({ id }: Manifest, documents: readonly Manifest[], strict: boolean): Manifest | undefined {
  let best: Manifest | undefined;
  let bestScore = strict ? 0 : -1;
  for (const document of documents) {
    const { group, kind, name, namespace } = document.id;
    if (kind !== id.kind || group !== id.group) continue;
    const score = id.name.includes(name) ? 2 * name.length + (namespace === id.namespace ? 1 : 0) : 0;
    if (score > bestScore) [best, bestScore] = [document, score];
  }
  return best;
}
