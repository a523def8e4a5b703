import { isObject, listAt, valueAt, type JsonObject, type JsonValue } from '../core/json';
import { manifestOf, type Manifest } from '../core/manifest';
import type { Origin } from '../core/origin';
import { MAX_BUILD_FOLDERS, MAX_BUILD_OBJECTS, MAX_NESTING } from '../core/system/limits';
import { emitDocument, emitManifests } from '../core/yaml/emit';
import { addPatch, loadSettingsIn, mapList, withFiles, type Settings } from './build-settings';
import { childOf, isBelow, typeOf } from './files';
import * as kustomization from './kustomization-file';
import { patchesOf } from './patches';
import { isRemote, kustomizationFilesIn, localEntry, resolveEntry, scanFolder } from './paths';
import { addPlugins } from './plugins';
import { buildLimit, findingAt, originOfField } from './problems';
import type { SourceFile } from './source-file';
import { Staging, type StagingOptions } from './staging';

export interface InputOptions extends StagingOptions {
  /** Whether the cluster's Flux merges a Kustomization's `images` into the folder's. */
  readonly mergesImages?: boolean;
  /** A layer that fails to build still gives the objects that synth wrote for it. */
  readonly keepsGenerated?: boolean;
}

/** All that building one Flux Kustomization reads, from its folder down through its bases. */
export class BuildInputs extends Staging {
  /** The kustomization file of the folder itself, with Flux's settings. */
  readonly top?: JsonObject;
  /** The files of objects, in the order in which they are listed. */
  readonly resources: SourceFile[] = [];
  /** The outermost of the listed folders that do more than list resources, each with the files below it. */
  readonly overlays: { folder: string; origin: Origin; resources: SourceFile[] }[] = [];
  /** As they are written, bases before their overlays. */
  readonly settings: Settings[] = [];
  /** The objects of remote bases that patches name. */
  readonly standIns: Manifest[] = [];
  private readonly ancestors: string[] = [];
  private readonly used = { folders: 0, objects: 0 };
  private isPastLimit = false;

  constructor(
    readonly folder: string,
    { body, origin }: Manifest,
    options: InputOptions,
  ) {
    super(options, originOfField(origin, ['spec', 'path']));
    const spec = valueAt(body, 'spec');
    const specOrigin = originOfField(origin, ['spec']);
    const { pathOrigin } = this;
    if (!this.exists(folder, pathOrigin)) return;
    if (typeOf(this.artifact, folder) === 'file') {
      this.fail(pathOrigin, `${folder} is a file, but a Kustomization's path has to be a folder.`);
      return;
    }

    const [file = childOf(folder, 'kustomization.yaml')] = kustomizationFilesIn(this.artifact, folder);
    const own =
      typeOf(this.artifact, file) === 'file' ? loadSettingsIn(this, folder, pathOrigin, true) : this.scan(pathOrigin);
    if (!own) return;
    this.ancestors.push(folder);
    const result = this.follow({ ...own, body: { ...own.body, resources: own.body.resources ?? [] } });

    const isWanted = (entry: JsonValue): boolean =>
      valueAt(spec, 'ignoreMissingComponents') !== true ||
      (typeof entry === 'string' && typeOf(this.artifact, resolveEntry(folder, entry) ?? '') !== undefined);
    const fromSpec = { folder, body: isObject(spec) ? spec : {}, origin: specOrigin };
    const components = mapList(fromSpec, 'components', (entry, at) =>
      isWanted(entry) ? this.addResource(folder, entry, at) : undefined,
    );
    const merges = listAt(spec, 'patchesStrategicMerge').map((patch) => this.stageText(folder, emitDocument(patch)));
    this.settings.push(fromSpec);
    this.top = {
      ...kustomization.withFluxSettings(result, spec, options.mergesImages),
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

  /** Stages what a kustomization file names, and gives the file as kustomize is to see it. */
  private follow(settings: Settings): JsonObject {
    const { folder } = settings;
    const blanks = this.blanks.length;
    this.isPlain &&= kustomization.isPlainList(settings.body);
    const body = withFiles(this, settings, kustomization.FILE_FIELDS);
    const replace = (fields: readonly string[], map: (entry: string, at: Origin) => string | undefined): void => {
      for (const field of fields) if (Array.isArray(body[field])) body[field] = mapList(settings, field, map);
    };
    replace(['resources', 'bases', 'components'], (entry, at) => this.addResource(folder, entry, at));
    replace(['patchesStrategicMerge'], (entry, at) => addPatch(this, folder, entry, at));
    replace(['generators', 'transformers', 'validators'], (entry, at) => addPlugins(this, folder, entry, at));
    this.settings.push(settings);
    const lacksBase = this.blanks.slice(blanks).some(({ cause }) => cause === 'remote-base');
    const standIns = lacksBase ? this.standInsFor(settings) : [];
    if (standIns.length === 0) return body;
    return { ...body, resources: [...listAt(body, 'resources'), this.stageText(folder, emitManifests(standIns))] };
  }

  /**
   * A patch for an object of a remote base that was left out would fail the whole build. It gets an empty object
   * instead, which kustomize does not print.
   */
  private standInsFor(settings: Settings): Manifest[] {
    const read = this.resources.flatMap((file) => file.objects().manifests);
    const generated = JSON.stringify(this.settings.map(({ body }) => [body.configMapGenerator, body.secretGenerator]));
    const before = this.standIns.length;
    for (const { value, target, origin } of patchesOf({ settings: [settings], opened: this.opened })) {
      if (target || !isObject(value)) continue;
      const { apiVersion = '', kind = '' } = value;
      const { name, namespace } = manifestOf(value, origin).id;
      // An overlay below may have given the name a prefix.
      const isMeant = ({ id }: Manifest): boolean => id.kind === kind && name.includes(id.name);
      if ([...read, ...this.standIns].some(isMeant) || generated.includes(`"${name}"`)) continue;
      const annotations = { 'config.kubernetes.io/local-config': 'true' };
      const metadata = { name, ...(namespace && { namespace }), annotations };
      this.standIns.push(manifestOf({ apiVersion, kind, metadata }, origin));
    }
    return this.standIns.slice(before);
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

  /** Visits a listed folder's kustomization file, unless that leads in a circle or past a limit. */
  within(folder: string, at: Origin, visit: (settings: Settings) => void): void {
    if (this.ancestors.includes(folder)) {
      const cycle = [...this.ancestors.slice(this.ancestors.indexOf(folder)), folder].map((step) => step || '.');
      this.fail(at, `The folders list each other in a circle: ${cycle.join(' -> ')}.`);
      return;
    }
    this.limit(++this.used.folders, MAX_BUILD_FOLDERS, 'overlays and bases, with each counted as often as it is used');
    this.limit(this.ancestors.length, MAX_NESTING, 'overlays on top of each other');
    const settings = this.isPastLimit ? undefined : loadSettingsIn(this, folder, at);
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
}
