import type { Finding } from '../core/finding';
import { fieldsMatching, formatField, isObject, listAt, stringAt, withValue } from '../core/json';
import type { FieldPath, JsonObject, JsonValue } from '../core/json';
import type { Origin } from '../core/origin';
import { fileFinding } from '../core/rule';
import { duplicateKey } from '../core/yaml/rules';
import { didYouMean } from '../kubernetes/suggest';
import * as kustomization from './kustomization-file';
import { isRemote, kustomizationFilesIn } from './paths';
import { findingAt, ignoredSetting, originOfField } from './problems';
import type { SourceFile, YamlDocument } from './source-file';
import type { Staging } from './staging';

/** A kustomization file, or the configuration of a transformer or generator. */
export interface Settings {
  /** The folder that its paths start from. */
  readonly folder: string;
  readonly body: JsonObject;
  readonly origin: Origin;
  readonly file?: SourceFile;
}

/** Reads a folder's kustomization file. */
export function loadSettingsIn(
  staging: Staging,
  folder: string,
  listedAt: Origin,
  isTop = false,
): Settings | undefined {
  const [name, ...others] = kustomizationFilesIn(staging.artifact, folder);
  if (name === undefined) {
    return staging.fail(listedAt, `${folder || '.'} has no kustomization.yaml, which a listed folder needs.`);
  }
  if (others.length > 0) return staging.fail(listedAt, `${folder || '.'} has more than one kustomization file.`);
  const file = staging.open(name);
  if (!file) return undefined;
  const document = documentsOf(staging, file)?.at(0);
  const origin = document?.origin ?? { locate: () => ({ file: file.displayPath }) };
  const value = document?.value ?? {};
  if (!isObject(value)) return staging.fail(origin, 'A kustomization file has to be a map.');
  if (stringAt(value, 'apiVersion')?.startsWith('kustomize.toolkit.fluxcd.io/')) {
    const message = "This is a Flux Kustomization, but its file name is the one of kustomize's own settings.";
    return staging.fail(origin, message, 'Rename the file.');
  }
  const onDropped = (field: FieldPath, known: readonly string[]): void => {
    const message = `kustomize has no setting ${formatField(field)}, and Flux drops it without a word.`;
    const hint = didYouMean(String(field.at(-1)), known);
    staging.findings.push(findingAt(originOfField(origin, field), ignoredSetting, 'warning', message, hint));
  };
  const body = kustomization.decode(value, kustomization.KUSTOMIZATION_SHAPE, isTop ? onDropped : undefined);
  return { folder, body: body as JsonObject, origin, file };
}

export function documentsOf(staging: Staging, file: SourceFile | undefined): readonly YamlDocument[] | undefined {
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
  staging.findings.push(...findings.map((finding) => (finding.rule === duplicateKey.id ? repeated(finding) : finding)));
  return documents;
}

/** Stages the files that these fields name, and gives the settings with their new paths. */
export function withFiles(
  staging: Staging,
  { folder, body, origin }: Settings,
  patterns: readonly string[][],
): JsonObject {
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
        ? (staging.fetch(source, at, 'remote-file') ?? staging.stageText(folder, '', source.split('/').at(-1)))
        : staging.addFile(folder, source, at, isData || isEnv);
    result = withValue(result, field, key + (staged ?? ''));
  }
  return result;
}

export function addPatch(staging: Staging, folder: string, entry: string, at: Origin): string | undefined {
  return kustomization.isInline(entry) ? staging.stageText(folder, entry) : staging.addFile(folder, entry, at);
}

export function mapList(
  settings: Settings,
  field: string,
  map: (entry: string, at: Origin) => string | undefined,
): JsonValue[] {
  return listAt(settings.body, field).flatMap((entry, index): JsonValue | JsonValue[] =>
    typeof entry === 'string' ? (map(entry, originOfField(settings.origin, [field, index])) ?? []) : [entry],
  );
}
