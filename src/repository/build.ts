import { withExemptions } from '../flux/substitution-exempt';
import { hasErrors, type Finding } from '../core/finding';
import { isObject, listAt, objectAt, stringAt, valueAt, withValue, type JsonObject } from '../core/json';
import type { Manifest } from '../core/manifest';
import { emitDocument } from '../core/yaml/emit';
import { parseYaml, type YamlFile } from '../core/yaml/read';
import { explainFailure } from './failure';
import { childOf, clampPath } from './files';
import { BuildInputs, type InputOptions } from './inputs';
import { RENAMING_FIELDS, needsKustomize } from './kustomization-file';
import type { BuildJob, BuildOutput } from './kustomize';
import { Tracer } from './origin';
import { mergesOnlyFluxKinds } from './patches';
import { isUnambiguous, readPlain } from './plain';
import { findingAt, originOfField, type Blank } from './problems';
import { isRefusal, refusedYaml } from './refusals';

/** One Flux Kustomization's folder, built. */
export interface Build {
  readonly objects: readonly Manifest[];
  /** Whether the objects are still as their files have them, without the target namespace or a name prefix. */
  readonly isAsWritten: boolean;
  readonly findings: readonly Finding[];
  readonly blanks: readonly Blank[];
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
  const inputs = new BuildInputs(folderOf(kustomization), kustomization, options);
  const { top } = inputs;
  const origin = originOfField(kustomization.origin, ['spec', 'path']);
  const result = (
    objects: readonly Manifest[],
    more: readonly Finding[],
    isAsWritten = false,
    blank?: Blank,
  ): Build => {
    const findings = [...inputs.findings, ...more];
    const failed: Blank | undefined = hasErrors(findings)
      ? {
          cause: 'build-failed',
          description: 'Its folder does not build.',
          origin,
          ...(findings.some(isRefusal) && { refused: true }),
        }
      : blank;
    return {
      objects: failed ? [] : objects,
      isAsWritten,
      findings,
      blanks: [...inputs.blanks, ...(failed ? [failed] : [])],
      inputs,
    };
  };
  if (hasErrors(inputs.findings) || inputs.isUnbuildable || !top) return { finish: () => result([], []) };

  const spec = valueAt(kustomization.body, 'spec');
  const isPlain = inputs.isPlain && !needsKustomize(spec);
  const plain = (): Build => {
    const { objects, findings } = readPlain(inputs.resources);
    return result(withExemptions(objects, kustomization), findings, true);
  };
  if (isPlain) {
    const handWritten = inputs.resources.filter((file) => !file.isGenerated());
    const isRenamed = Object.keys(RENAMING_FIELDS).some((field) => stringAt(spec, field) !== undefined);
    if (handWritten.length === 0 || (!isRenamed && isUnambiguous(handWritten))) return { finish: plain };
  }

  const refused = refusedYaml(inputs);
  if (refused.length > 0) return { finish: () => result([], refused) };

  const keepsOrigins = listAt(top, 'buildMetadata').includes(NOTE_ORIGINS);
  const finish = (output: BuildOutput = { status: 'unavailable' }): Build => {
    if (output.status === 'built') {
      const fault = documentsOf(output).findings.find(isRefusal);
      if (fault) {
        return result(
          [],
          [findingAt(origin, 'build-limit', 'error', `What kustomize built cannot be read. ${fault.message}`)],
        );
      }
      const tracer = new Tracer(inputs, origin);
      const objects = parseOutput(output, keepsOrigins).map(({ body, from }) => tracer.trace(body, from));
      return result(objects, []);
    }
    if (output.status === 'unavailable') {
      return isPlain
        ? plain()
        : result([], [], false, { cause: 'patches', description: NEEDS_KUSTOMIZE, missingTool: 'kustomize', origin });
    }
    const { findings, isCertain } = explainFailure(output.message, inputs, origin);
    if (isCertain) return result([], findings);
    const description = findings
      .map(({ message }) => `With what it takes from elsewhere missing, ${message}`)
      .join(' ');
    return result([], [], false, {
      cause: inputs.remote.length > 0 ? 'remote-base' : 'other-source',
      description,
      origin,
    });
  };
  return { job: jobOf(inputs, top), finish };
}

const NEEDS_KUSTOMIZE = 'Only kustomize can build its folder.';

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
    files.set(
      file,
      ArrayBuffer.isView(content) ? content : Buffer.from(emitDocument(content === top ? settings : content)),
    );
  }
  return { folder, files };
}

interface BuiltObject {
  readonly body: JsonObject;
  readonly from: string | undefined;
}

const parsedOutputs = new WeakMap<BuildOutput, YamlFile>();

function documentsOf(output: BuildOutput & { status: 'built' }): YamlFile {
  const parsed = parsedOutputs.get(output) ?? parseYaml(output.yaml, '');
  parsedOutputs.set(output, parsed);
  return parsed;
}

function parseOutput(output: BuildOutput & { status: 'built' }, keepsOrigins: boolean): BuiltObject[] {
  const bodies = documentsOf(output)
    .documents.map(({ value }) => value)
    .filter(isObject);
  return bodies.map((body) => {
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
