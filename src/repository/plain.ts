import { hasErrors, type Finding } from '../core/finding';
import { stringAt, valueAt } from '../core/json';
import type { Manifest } from '../core/manifest';
import { formatOrigin } from '../core/origin';
import { withSource } from './origin';
import { buildFailure } from './problems';
import type { SourceFile } from './source-file';

/** What kustomize makes of a mere list of files: their objects, or the reasons why it fails. */
export function readPlain(files: readonly SourceFile[]): { objects: Manifest[]; findings: Finding[] } {
  // The rules say what is wrong with an app's own objects.
  if (files.every(({ made }) => made))
    return { objects: files.flatMap((file) => file.objects().manifests), findings: [] };
  const findings = fileFindings(files);
  if (hasErrors(findings)) return { objects: [], findings };
  const objects = files.flatMap((file) => file.objects().manifests.map((manifest) => withSource(manifest, file)));
  return {
    objects: objects.filter((object) => !isLocalConfig(object)),
    findings: [...findings, ...duplicates(objects)],
  };
}

/** What is wrong with each file by itself. */
export function fileFindings(files: readonly SourceFile[]): Finding[] {
  return [...new Set(files)].flatMap((file) => {
    const { manifests, findings } = file.objects();
    return [...findings, ...manifests.flatMap((manifest) => namelessFailure(manifest) ?? [])];
  });
}

function namelessFailure({ id: { kind, name }, origin }: Manifest): Finding | undefined {
  if (kind === '') {
    const hint = 'Move the file, list it in .sourceignore, or give the folder a kustomization.yaml that leaves it out.';
    return buildFailure(origin, 'This is not a Kubernetes object, so the whole folder fails to build.', hint);
  }
  if (name !== '') return undefined;
  return buildFailure(origin, `This ${kind} has no metadata.name, so the whole folder fails to build.`);
}

/** kustomize tells objects apart by their version too, and takes no namespace for `default`. */
export function duplicates(objects: readonly Manifest[]): Finding[] {
  const seen = new Map<string, Manifest>();
  return objects.flatMap((object) => {
    const { group, kind, namespace = 'default', name } = object.id;
    const key = [group, object.version, kind, namespace, name].join('\n');
    const first = seen.get(key);
    if (!first) {
      seen.set(key, object);
      return [];
    }
    const place = formatOrigin(first.origin);
    const reason = place === formatOrigin(object.origin) ? 'its file is listed twice' : `it is also at ${place}`;
    const message = `${object.key} is in the build twice, which kustomize refuses: ${reason}.`;
    return [{ ...buildFailure(object.origin, message), object: object.id }];
  });
}

function isLocalConfig({ body }: Manifest): boolean {
  const value = valueAt(body, 'metadata', 'annotations', 'config.kubernetes.io/local-config');
  return value !== undefined && value !== 'false' && value !== false;
}

/** In `{ key: }` kustomize takes the missing value for empty text, and not for null. */
const EMPTY_IN_FLOW = /:\s*[,}]/;

/** kustomize may add a line to a `|+` block that a comment follows, and spaces after these separators. */
const REWRITTEN = /[|>]\d?\+|[\u2028\u2029]/;

/** Whether `readPlain` is sure to give just what kustomize would. */
export function isUnambiguous(files: readonly SourceFile[]): boolean {
  const mayDiffer = (text: string): boolean => EMPTY_IN_FLOW.test(text) || REWRITTEN.test(text);
  return files.every((file) => !mayDiffer(file.text()) && file.objects().manifests.every(hasPlainAnnotations));
}

/** kustomize turns annotations into text, removes its own, and drops the map if it is empty. */
function hasPlainAnnotations({ body }: Manifest): boolean {
  const annotations = valueAt(body, 'metadata', 'annotations');
  if (annotations === undefined) return true;
  const keys = Object.keys(annotations ?? {});
  const isPlain = (key: string): boolean => !key.includes('config.k') && stringAt(annotations, key) !== undefined;
  return keys.length > 0 && keys.every(isPlain);
}
