import type { Finding } from '../core/finding';
import { fieldsMatching, formatField, isObject, listAt, stringAt, valueAt, withValue } from '../core/json';
import type { FieldPath, JsonObject, JsonValue } from '../core/json';
import type { Manifest } from '../core/manifest';
import type { Origin } from '../core/origin';
import { fileFinding } from '../core/rule';
import { didYouMean } from '../kubernetes/suggest';
import { MAX_BUILD_FOLDERS, MAX_BUILD_OBJECTS, MAX_NESTING } from '../core/system/limits';
import { UnreadableFileError } from '../core/system/read';
import { emitDocument } from '../core/yaml/emit';
import { parseYaml } from '../core/yaml/read';
import { duplicateKey, unreadableFile } from '../core/yaml/rules';
import type { Artifact } from './artifact';
import { childOf, isBelow, typeOf } from './files';
import * as kustomization from './kustomization-file';
import {
  describeMissing,
  isRemote,
  kustomizationFilesIn,
  localEntry,
  resolveEntry,
  scanFolder,
  withoutCredentials,
} from './paths';
import { buildFailure, buildLimit, findingAt, ignoredSetting, notPushed, originOfField, type Blank } from './problems';
import type { SourceFile, SourceFiles, YamlDocument } from './source-file';

/** A kustomization file, or the configuration of a transformer or generator. */
export interface Settings {
  /** The folder that its paths start from. */
  readonly folder: string;
  readonly body: JsonObject;
  readonly origin: Origin;
  readonly file?: SourceFile;
}

export interface InputOptions {
  readonly artifact: Artifact;
  readonly sourceFiles: SourceFiles;
  readonly network?: boolean;
  /** Whether the cluster's Flux merges a Kustomization's `images` into the folder's. */
  readonly mergesImages?: boolean;
  /** A layer that fails to build still gives the objects that synth wrote for it. */
  readonly keepsGenerated?: boolean;
}

/**
 * All that building one Flux Kustomization reads. Every path is checked and spelt anew here, and kustomize gets a copy
 * of these files alone, so it can reach neither the rest of the disk nor, unless allowed, the network.
 */
export class BuildInputs {
  /** The files for kustomize, by their path in the artifact. */
  readonly staged = new Map<string, Uint8Array | JsonObject>();
  /** The kustomization file of the folder itself, with Flux's settings. */
  readonly top?: JsonObject;
  readonly opened = new Map<string, SourceFile>();
  /** The files of objects, in the order in which they are listed. */
  readonly resources: SourceFile[] = [];
  /** The outermost of the listed folders that do more than list resources, each with the files below it. */
  readonly overlays: { folder: string; origin: Origin; resources: SourceFile[] }[] = [];
  /** The other files that kustomize parses, such as patches. */
  readonly configurations = new Set<SourceFile>();
  /** As they are written, bases before their overlays. */
  readonly settings: Settings[] = [];
  readonly findings: Finding[] = [];
  readonly blanks: Blank[] = [];
  /** The entries that name a URL, whether or not it is fetched. */
  readonly remote: { entry: string; origin: Origin }[] = [];
  /** Whether every kustomization file is a mere list of resources. */
  isPlain = true;
  /** Whether something that shapes the objects is missing, so that a build would be wrong and not just short. */
  isUnbuildable = false;
  readonly artifact: Artifact;
  private readonly ancestors: string[] = [];
  private readonly used = { folders: 0, objects: 0 };
  private readonly pathOrigin: Origin;
  private isPastLimit = false;

  constructor(
    readonly folder: string,
    { body, origin }: Manifest,
    private readonly options: InputOptions,
  ) {
    this.artifact = options.artifact;
    const spec = valueAt(body, 'spec');
    const specOrigin = originOfField(origin, ['spec']);
    const pathOrigin = (this.pathOrigin = originOfField(specOrigin, ['path']));
    if (!this.exists(folder, pathOrigin)) return;
    if (typeOf(this.artifact, folder) === 'file') {
      this.fail(pathOrigin, `${folder} is a file, but a Kustomization's path has to be a folder.`);
      return;
    }

    const [file = childOf(folder, 'kustomization.yaml')] = kustomizationFilesIn(this.artifact, folder);
    const own = typeOf(this.artifact, file) === 'file' ? this.load(folder, pathOrigin, true) : this.scan(pathOrigin);
    if (!own) return;
    this.ancestors.push(folder);
    const result = this.follow({ ...own, body: { ...own.body, resources: own.body.resources ?? [] } });

    const isWanted = (entry: JsonValue): boolean =>
      valueAt(spec, 'ignoreMissingComponents') !== true ||
      (typeof entry === 'string' && typeOf(this.artifact, resolveEntry(folder, entry) ?? '') !== undefined);
    const fromSpec = { folder, body: isObject(spec) ? spec : {}, origin: specOrigin };
    const components = this.mapList(fromSpec, 'components', (entry, at) =>
      isWanted(entry) ? this.addResource(folder, entry, at) : undefined,
    );
    const merges = listAt(spec, 'patchesStrategicMerge').map((patch) => this.stageText(folder, emitDocument(patch)));
    this.settings.push(fromSpec);
    this.top = {
      ...kustomization.withFluxSettings(result, spec, this.options.mergesImages),
      components: [...listAt(result, 'components'), ...components],
      ...(merges.length > 0 && { patchesStrategicMerge: [...listAt(result, 'patchesStrategicMerge'), ...merges] }),
    };
    this.staged.set(file, this.top);
  }

  private scan(origin: Origin): Settings {
    const { folder, artifact } = this;
    for (const gap of artifact.gaps.filter((other) => isBelow(folder, other.folder) || isBelow(other.folder, folder))) {
      this.noteOtherSource(origin, gap.source, `Part of its folder comes from ${gap.source}.`, gap.commit);
    }
    const resources = scanFolder(artifact, folder).map((file) => localEntry(folder, file));
    return { folder, body: { resources }, origin: { locate: () => origin.locate() } };
  }

  private load(folder: string, listedAt: Origin, isTop = false): Settings | undefined {
    const [name, ...others] = kustomizationFilesIn(this.artifact, folder);
    if (name === undefined) {
      return this.fail(listedAt, `${folder || '.'} has no kustomization.yaml, which a listed folder needs.`);
    }
    if (others.length > 0) return this.fail(listedAt, `${folder || '.'} has more than one kustomization file.`);
    const file = this.open(name);
    if (!file) return undefined;
    const document = this.documentsOf(file)?.at(0);
    const origin = document?.origin ?? { locate: () => ({ file: file.displayPath }) };
    const value = document?.value ?? {};
    if (!isObject(value)) return this.fail(origin, 'A kustomization file has to be a map.');
    if (stringAt(value, 'apiVersion')?.startsWith('kustomize.toolkit.fluxcd.io/')) {
      const message = "This is a Flux Kustomization, but its file name is the one of kustomize's own settings.";
      return this.fail(origin, message, 'Rename the file.');
    }
    const onDropped = (field: FieldPath, known: readonly string[]): void => {
      const message = `kustomize has no setting ${formatField(field)}, and Flux drops it without a word.`;
      const hint = didYouMean(String(field.at(-1)), known);
      this.findings.push(findingAt(originOfField(origin, field), ignoredSetting, 'warning', message, hint));
    };
    const body = kustomization.decode(value, kustomization.KUSTOMIZATION_SHAPE, isTop ? onDropped : undefined);
    return { folder, body: body as JsonObject, origin, file };
  }

  /** Stages what a kustomization file names, and gives the file as kustomize is to see it. */
  private follow(settings: Settings): JsonObject {
    const { folder } = settings;
    this.isPlain &&= kustomization.isPlainList(settings.body);
    const body = this.withFiles(settings, kustomization.FILE_FIELDS);
    const replace = (fields: readonly string[], map: (entry: string, at: Origin) => string | undefined): void => {
      for (const field of fields) if (Array.isArray(body[field])) body[field] = this.mapList(settings, field, map);
    };
    replace(['resources', 'bases', 'components'], (entry, at) => this.addResource(folder, entry, at));
    replace(['patchesStrategicMerge'], (entry, at) => this.addPatch(folder, entry, at));
    replace(['generators', 'transformers', 'validators'], (entry, at) => this.addPlugins(folder, entry, at));
    this.settings.push(settings);
    return body;
  }

  private mapList(
    settings: Settings,
    field: string,
    map: (entry: string, at: Origin) => string | undefined,
  ): JsonValue[] {
    return listAt(settings.body, field).flatMap((entry, index): JsonValue | JsonValue[] =>
      typeof entry === 'string' ? (map(entry, originOfField(settings.origin, [field, index])) ?? []) : [entry],
    );
  }

  private addResource(folder: string, entry: string, at: Origin): string | undefined {
    if (isRemote(entry)) return this.fetch(entry, at, 'remote-base');
    const target = this.resolve(folder, entry, at);
    if (target === undefined) return undefined;
    if (typeOf(this.artifact, target) === 'file') {
      const file = this.stage(target);
      if (file) this.resources.push(file);
      this.used.objects += file?.objects().manifests.length ?? 0;
      this.limit(this.used.objects, MAX_BUILD_OBJECTS, 'objects, with each base counted as often as it is used');
    } else {
      this.within(target, at, (settings) => {
        const [overlays, resources] = [this.overlays.length, this.resources.length];
        this.staged.set(kustomizationFilesIn(this.artifact, target)[0] ?? '', this.follow(settings));
        if (kustomization.isPlainList(settings.body)) return;
        const overlay = { folder: target, origin: at, resources: this.resources.slice(resources) };
        this.overlays.splice(overlays, Infinity, overlay);
      });
    }
    return localEntry(folder, target);
  }

  private within(folder: string, at: Origin, visit: (settings: Settings) => void): void {
    if (this.ancestors.includes(folder)) {
      const cycle = [...this.ancestors.slice(this.ancestors.indexOf(folder)), folder].map((step) => step || '.');
      this.fail(at, `The folders list each other in a circle: ${cycle.join(' -> ')}.`);
      return;
    }
    this.limit(++this.used.folders, MAX_BUILD_FOLDERS, 'overlays and bases, with each counted as often as it is used');
    this.limit(this.ancestors.length, MAX_NESTING, 'overlays on top of each other');
    const settings = this.isPastLimit ? undefined : this.load(folder, at);
    if (!settings) return;
    this.ancestors.push(folder);
    visit(settings);
    this.ancestors.pop();
  }

  private limit(amount: number, limit: number, things: string): void {
    if (amount <= limit || this.isPastLimit) return;
    this.isPastLimit = true;
    const message = `./${this.folder} stands for more than ${limit.toLocaleString('en-US')} ${things}, which is the limit.`;
    this.findings.push(findingAt(this.pathOrigin, buildLimit, 'error', message));
  }

  private addPatch(folder: string, entry: string, at: Origin): string | undefined {
    return kustomization.isInline(entry) ? this.stageText(folder, entry) : this.addFile(folder, entry, at);
  }

  /** Gathers configurations of transformers or generators, which name files too, into one staged file. */
  private addPlugins(folder: string, entry: string, at: Origin): string | undefined {
    if (isRemote(entry)) return this.addFile(folder, entry, at);
    const texts = this.pluginsAt(folder, entry, at).map(({ value, origin }) => {
      const body = kustomization.decode(value, kustomization.PLUGIN_SHAPE);
      if (!isObject(body)) return emitDocument(body);
      const settings = { folder, body, origin };
      const result = this.withFiles(settings, kustomization.PLUGIN_FILE_FIELDS);
      if (Array.isArray(body.paths))
        result.paths = this.mapList(settings, 'paths', (...patch) => this.addPatch(folder, ...patch));
      return emitDocument(result);
    });
    return this.stageText(folder, texts.join('---\n'));
  }

  private pluginsAt(folder: string, entry: string, at: Origin): YamlDocument[] {
    const unpack = ({ value, origin }: YamlDocument): YamlDocument[] =>
      stringAt(value, 'kind')?.endsWith('List')
        ? listAt(value, 'items').flatMap((item) => unpack({ value: item, origin }))
        : [{ value, origin }];
    if (kustomization.isInline(entry))
      return parseYaml(entry, '').documents.flatMap(({ value }) => unpack({ value, origin: at }));
    const target = this.resolve(folder, entry, at);
    if (target === undefined) return [];
    if (typeOf(this.artifact, target) === 'file') return (this.documentsOf(this.open(target)) ?? []).flatMap(unpack);
    const found: YamlDocument[] = [];
    this.within(target, at, ({ body }) => {
      const entries = listAt(body, 'resources').filter((item) => typeof item === 'string');
      if (kustomization.isPlainList(body) && !entries.some(isRemote)) {
        found.push(...entries.flatMap((item) => this.pluginsAt(target, item, at)));
      } else {
        this.isUnbuildable = true;
        const description = `It takes transformers from ${target}, which is an overlay itself.`;
        this.blanks.push({ cause: 'overlay', description, subject: target, origin: at });
      }
    });
    return found;
  }

  private withFiles({ folder, body, origin }: Settings, patterns: readonly string[][]): JsonObject {
    let result = { ...body };
    for (const field of patterns.flatMap((pattern) => fieldsMatching(body, pattern))) {
      const entry = stringAt(body, ...field);
      if (entry === undefined) continue;
      const at = originOfField(origin, field);
      // A generator's file may be given a key: `key=path`.
      const isData = field.at(-2) === 'files';
      const [, key = '', source = ''] = (isData ? /^([^=]*=)?(.*)$/s : /^()(.*)$/s).exec(entry) ?? [];
      const isEnv = /^envs?$/.test(String(field.findLast((step) => typeof step === 'string')));
      const staged =
        isData && isRemote(source)
          ? (this.fetch(source, at, 'remote-file') ?? this.stageText(folder, '', source.split('/').at(-1)))
          : this.addFile(folder, source, at, isData || isEnv);
      result = withValue(result, field, key + (staged ?? ''));
    }
    return result;
  }

  private addFile(folder: string, entry: string, at: Origin, isData = false): string | undefined {
    const target = isRemote(entry) ? undefined : this.resolve(folder, entry, at);
    if (target === undefined) {
      const url = isRemote(entry) ? this.fetch(entry, at, 'remote-base') : undefined;
      this.isUnbuildable ||= url === undefined;
      return url;
    }
    if (typeOf(this.artifact, target) !== 'file')
      return this.fail(at, `${target} is a folder, where a file is needed.`);
    const file = this.stage(target);
    if (file && !isData) this.configurations.add(file);
    return localEntry(folder, target);
  }

  /** The entry, if kustomize may fetch it. */
  private fetch(entry: string, origin: Origin, cause: Blank['cause']): string | undefined {
    if (/^(?:git::)?file:/i.test(entry)) return this.fail(origin, `${entry} lies outside the source.`);
    this.remote.push({ entry, origin });
    this.isPlain &&= !this.options.network;
    if (this.options.network) return entry;
    const subject = withoutCredentials(entry);
    this.blanks.push({ cause, description: `It fetches ${subject}.`, subject, origin });
    return undefined;
  }

  private resolve(folder: string, entry: string, at: Origin): string | undefined {
    const target = resolveEntry(folder, entry);
    if (target !== undefined) return this.exists(target, at) ? target : undefined;
    if (this.isOutOfSight(entry, at)) return undefined;
    return this.fail(at, `${entry} lies outside the source, where Flux does not let a build read.`);
  }

  /** Notes a file that is missing, if that may be only because a part of the source is. */
  private isOutOfSight(subject: string, origin: Origin): boolean {
    if (!this.artifact.isPartial || this.artifact.whyMissing?.(subject)) return false;
    this.noteOtherSource(origin, subject, `${subject} is not below the app's root.`);
    return true;
  }

  private exists(file: string, origin: Origin): boolean {
    if (typeOf(this.artifact, file) !== undefined) return true;
    const gap = this.artifact.gaps.find(({ folder }) => isBelow(folder, file) || isBelow(file, folder));
    if (gap) {
      this.noteOtherSource(origin, file, `${file} comes from ${gap.source}.`, gap.commit);
    } else if (!this.isOutOfSight(file, origin)) {
      const { message, hint } = describeMissing(this.artifact, file);
      this.fail(origin, message, hint);
    }
    return false;
  }

  private documentsOf(file: SourceFile | undefined): readonly YamlDocument[] | undefined {
    if (!file) return undefined;
    const { documents, findings } = file.yaml();
    // In its own settings kustomize puts up with a repeated key.
    const repeated = ({ file, line, field, hint }: Finding): Finding =>
      fileFinding(ignoredSetting, 'This key is repeated, and only its last value counts.', {
        severity: 'warning',
        hint,
        file,
        line,
        ...(field && { field }),
      });
    this.findings.push(...findings.map((finding) => (finding.rule === duplicateKey.id ? repeated(finding) : finding)));
    return documents;
  }

  private open(name: string): SourceFile | undefined {
    try {
      const file = this.options.sourceFiles.open(this.artifact, name);
      if (this.artifact.mayLack?.(name) && !this.opened.has(name)) {
        const message = `It needs ${name}, which \`flux push artifact\` leaves out by default.`;
        const hint = 'Push with --ignore-paths=.git/, or rename the file.';
        this.findings.push(findingAt(this.pathOrigin, notPushed, 'warning', message, hint));
      }
      this.opened.set(name, file);
      return file;
    } catch (error) {
      if (!(error instanceof UnreadableFileError)) throw error;
      this.findings.push(fileFinding(unreadableFile, `It ${error.problem}.`, { file: error.file }));
      return undefined;
    }
  }

  private stage(name: string): SourceFile | undefined {
    const file = this.open(name);
    if (file) this.staged.set(name, file.content);
    return file;
  }

  private stageText(folder: string, text: string, name = 'inline.yaml'): string {
    const entry = `.fluxcdk-${this.staged.size}/${name.replace(/[^\w.-]|^\.*$/g, '_')}`;
    this.staged.set(childOf(folder, entry), Buffer.from(text));
    return `./${entry}`;
  }

  private noteOtherSource(origin: Origin, subject: string, description: string, commit?: string): void {
    this.blanks.push({ cause: 'other-source', description, subject, origin, ...(commit && { commit }) });
  }

  private fail(origin: Origin, message: string, hint?: string): undefined {
    this.findings.push(buildFailure(origin, message, hint));
    return undefined;
  }
}
