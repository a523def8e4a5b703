import { withRetentions } from '../flux/retention';
import { withExemptions } from '../flux/substitution-exempt';
import { hasErrors, type Finding } from '../core/finding';
import { listAt, objectAt, stringAt, valueAt, withValue, type JsonObject } from '../core/json';
import type { Manifest } from '../core/manifest';
import type { Origin } from '../core/origin';
import { hasPlainValue } from '../core/secret-values';
import { emitDocument } from '../core/yaml/emit';
import { parseYaml } from '../core/yaml/read';
import { isOutside } from './artifact';
import { explainFailure } from './failure';
import { childOf, clampPath, nameOf } from './files';
import { BuildInputs, type InputOptions } from './inputs';
import { RENAMING_FIELDS, fieldsForKustomize, isPlainList } from './kustomization-file';
import type { BuildJob, BuildOutput } from './kustomize';
import { Tracer } from './origin';
import { mergesOnlyFluxKinds } from './patches';
import { isUnambiguous, readPlain } from './plain';
import { buildLimit, findingAt, originOfField, type Blank } from './problems';
import { isRefusal, refusedYaml } from './refusals';
import { secretsOf } from './secrets';
import { writtenIn, type SourceFile } from './source-file';

/** One Flux Kustomization's folder, built. */
export interface Build {
  readonly objects: readonly Manifest[];
  /** Whether the objects are still as their files have them, without the target namespace or a name prefix. */
  readonly isAsWritten: boolean;
  readonly findings: readonly Finding[];
  readonly blanks: readonly Blank[];
  /** Its folder below the repository's root. */
  readonly path?: string;
  /** The files that it read, likewise. */
  readonly files?: readonly string[];
  readonly inputs?: BuildInputs;
}

/** A build that is done, or that waits for kustomize. */
export interface PendingBuild {
  readonly job?: BuildJob;
  readonly finish: (output?: BuildOutput) => Build;
}

const NOTE_ORIGINS = 'originAnnotations';
const NO_SCHEMAS = '.fluxcdk-openapi.json';
const ORIGIN_ANNOTATION = 'config.kubernetes.io/origin';

export function folderOf(kustomization: Manifest): string {
  return clampPath(stringAt(kustomization.body, 'spec', 'path') ?? '');
}

export function startBuild(kustomization: Manifest, options: InputOptions): PendingBuild {
  const folder = folderOf(kustomization);
  const place = options.artifact.repositoryPath(folder);
  const path = place === undefined || isOutside(place) ? undefined : place || '.';
  const spec = valueAt(kustomization.body, 'spec');
  const forKustomize = fieldsForKustomize(spec);
  // Synth's own two kinds of patch take no kustomize.
  const asWritten = (objects: readonly Manifest[]) => ({
    objects: withRetentions(withExemptions(objects, kustomization), kustomization),
    isAsWritten: true,
  });
  const made = forKustomize.length === 0 ? madeFolder(folder, options) : undefined;
  if (made)
    return { finish: () => ({ ...asWritten(made.objects), findings: [], blanks: [], path, files: made.files }) };

  const inputs = new BuildInputs(folder, kustomization, options);
  const { top, resources } = inputs;
  const origin = originOfField(kustomization.origin, ['spec', 'path']);
  const generated = (): SourceFile[] => resources.filter((file) => file.isGenerated());
  const result = (
    built: Pick<Build, 'objects' | 'isAsWritten'>,
    more: readonly Finding[],
    blanks: Blank[] = [],
  ): Build => {
    const findings = [...inputs.findings, ...more];
    const files = [...inputs.opened.values()].map((file) => file.repositoryPath);
    const rest = { findings, path, files, inputs };
    if (!hasErrors(findings)) return { ...built, ...rest, blanks: [...inputs.blanks, ...blanks] };
    const refused = findings.some(isRefusal) && { refused: true as const };
    const failed: Blank = { cause: 'build-failed', description: 'Its folder does not build.', origin, ...refused };
    const kept = options.keepsGenerated ? readPlain(generated()).objects : [];
    return { ...asWritten(kept), ...rest, blanks: [...inputs.blanks, failed] };
  };
  const failed = (findings: readonly Finding[]): Build => result(asWritten([]), findings);
  const plain = (files: readonly SourceFile[], blanks?: Blank[]): Build => {
    const { objects, findings } = readPlain(files);
    return result(asWritten(objects), findings, blanks);
  };
  /** What synth wrote is still checked, as it is before any patch. */
  const unbuilt = (...blanks: Blank[]): Build => {
    const unpatched: Blank = { cause: 'patches', description: 'Its objects are checked as they are written.', origin };
    return plain(generated(), generated().length > 0 ? [...blanks, unpatched] : blanks);
  };
  if (hasErrors(inputs.findings) || inputs.isUnbuildable || !top) return { finish: () => unbuilt() };

  if (inputs.isPlain && forKustomize.length === 0) {
    const handWritten = resources.filter((file) => !file.isGenerated());
    const isRenamed = Object.keys(RENAMING_FIELDS).some((field) => stringAt(spec, field) !== undefined);
    if (handWritten.length === 0 || (!isRenamed && isUnambiguous(handWritten)))
      return { finish: () => plain(resources) };
  }

  const refused = refusedYaml(inputs);
  if (refused.length > 0) return { finish: () => failed(refused) };

  const keepsOrigins = listAt(top, 'buildMetadata').includes(NOTE_ORIGINS);
  const finish = (output: BuildOutput = { status: 'unavailable' }): Build => {
    if (output.status === 'built') {
      const fault = output.findings.find(isRefusal);
      if (fault) {
        const message = `What kustomize built cannot be read. ${fault.message}`;
        return failed([findingAt(origin, buildLimit, 'error', message)]);
      }
      const tracer = new Tracer(inputs, origin);
      const objects = parseOutput(output, keepsOrigins).map(({ body, from }) => tracer.trace(body, from));
      return result({ objects, isAsWritten: false }, []);
    }
    if (output.status === 'unavailable') {
      const overlaid = new Set(inputs.overlays.flatMap((overlay) => overlay.resources));
      const readable = resources.filter((file) => !overlaid.has(file));
      return plain(readable, leftToKustomize(inputs, forKustomize, origin));
    }
    const { findings, isCertain } = explainFailure(output.message, inputs, origin);
    if (isCertain) return failed(findings);
    const description = findings
      .map(({ message }) => `With what it takes from elsewhere missing, ${message}`)
      .join(' ');
    const cause = inputs.remote.length > 0 ? 'remote-base' : 'other-source';
    return unbuilt({ cause, description, subject: 'its build', origin });
  };
  const mayKeep = (): boolean =>
    !(options.network && inputs.remote.length > 0) && !secretsOf(inputs).some(hasPlainValue);
  return { job: { ...jobOf(inputs, top), mayKeep }, finish };
}

/** A folder whose list names only files that an app has just made. Most of an app's are, so they skip all the rest. */
function madeFolder(folder: string, { artifact, sourceFiles: { files } }: InputOptions) {
  const placeOf = (name: string): string => artifact.repositoryPath(childOf(folder, name)) ?? '';
  const list = files?.made?.(placeOf('kustomization.yaml'))?.list;
  if (!list) return undefined;
  const names = ['kustomization.yaml', ...(listAt(list, 'resources') as string[])];
  const made = names.flatMap((name) => (artifact.list(folder).has(name) && files?.made?.(placeOf(name))) || []);
  return made.length === names.length ? { objects: made.flatMap(writtenIn), files: names.map(placeOf) } : undefined;
}

/** What stays unseen when a build's files are only read. */
function leftToKustomize(
  { overlays, settings, folder }: BuildInputs,
  fields: readonly string[],
  origin: Origin,
): Blank[] {
  const own = settings.findLast(({ file, folder: other }) => file && other === folder);
  const isOverlay = own !== undefined && !isPlainList({ resources: [], ...own.body });
  const causeOf = (field: string) => (field === 'images' ? 'images' : 'patches');
  const blanks: Blank[] = [
    ...fields.map(
      (field) => ({ cause: causeOf(field), description: `Its ${field} were not applied.`, origin }) as const,
    ),
    ...overlays.map(({ folder: subject, origin }): Blank => {
      // What `flux bootstrap` keeps there is taken to be in the cluster in any case.
      const cause = nameOf(subject) === 'flux-system' ? 'bootstrap' : 'overlay';
      return { cause, description: `${subject} was not built.`, subject, origin };
    }),
  ];
  const description = 'Its kustomization file was not applied.';
  // It may patch, and it may add objects.
  for (const cause of isOverlay ? (['patches', 'overlay'] as const) : [])
    blanks.push({ cause, description, subject: folder, origin: own!.origin });
  return blanks.map((blank) => ({ ...blank, missingTool: 'kustomize' }));
}

/** The staged files, with kustomize asked to note each object's file. */
function jobOf(inputs: BuildInputs, top: JsonObject): BuildJob {
  const { folder, staged } = inputs;
  const files = new Map<string, Uint8Array>();
  const settings: JsonObject = { ...top, buildMetadata: [...new Set([...listAt(top, 'buildMetadata'), NOTE_ORIGINS])] };
  if (mergesOnlyFluxKinds(inputs)) {
    settings.openapi = { path: NO_SCHEMAS };
    files.set(childOf(folder, NO_SCHEMAS), Buffer.from('{"definitions":{}}'));
  }
  for (const [file, content] of staged) {
    if (ArrayBuffer.isView(content)) files.set(file, content);
    else files.set(file, Buffer.from(emitDocument(content === top ? settings : content)));
  }
  return { folder, files };
}

interface BuiltObject {
  readonly body: JsonObject;
  readonly from: string | undefined;
}

function parseOutput(output: BuildOutput & { status: 'built' }, keepsOrigins: boolean): BuiltObject[] {
  return output.bodies.map((body) => {
    const { annotations: _, ...metadata } = objectAt(body, 'metadata') ?? {};
    const { [ORIGIN_ANNOTATION]: note, ...annotations } = objectAt(body, 'metadata', 'annotations') ?? {};
    if (typeof note !== 'string') return { body, from: undefined };
    const own = Object.keys(annotations).length > 0 ? { ...metadata, annotations } : metadata;
    return { body: keepsOrigins ? body : withValue(body, ['metadata'], own), from: fileIn(note) };
  });
}

function fileIn(note: string): string {
  const simple = /^path: ([\w./-]+)\n$/.exec(note)?.[1];
  if (simple !== undefined) return simple;
  const value = parseYaml(note, '').documents[0]?.value;
  return stringAt(value, 'repo') ?? stringAt(value, 'configuredIn') ?? stringAt(value, 'path') ?? '';
}
