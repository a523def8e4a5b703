import * as path from 'node:path';
import { listAt, stringAt, valueAt, type JsonValue } from '../core/json';
import type { Manifest } from '../core/manifest';
import { displayPath } from '../core/system/paths';

const FILE_NAME = /(^|\/)(kustomization\.ya?ml|Kustomization)$/;

const fileOf = (manifest: Manifest): string => manifest.origin.locate()?.file ?? '';

/** Whether a document is a `Kustomization` or `Component` of kustomize, whose header is optional. */
function isKustomization(manifest: Manifest): boolean {
  const { id, body } = manifest;
  if (id.group === 'kustomize.config.k8s.io') return true;
  return body.apiVersion === undefined && body.spec === undefined && FILE_NAME.test(fileOf(manifest));
}

/** Whether a document configures kustomize, and so never reaches a cluster. */
export function isForKustomize(manifest: Manifest): boolean {
  const local = stringAt(manifest.body, 'metadata', 'annotations', 'config.kubernetes.io/local-config');
  return (local ?? 'false') !== 'false' || manifest.body.apiVersion === 'builtin' || isKustomization(manifest);
}

function inputsOf({ body }: Manifest): (JsonValue | undefined)[] {
  const inEach = (lists: string[], field: string) =>
    lists.flatMap((list) => listAt(body, list).map((entry) => valueAt(entry, field)));
  const generated = inEach(['configMapGenerator', 'secretGenerator'], 'files').flatMap((files) => listAt(files));
  return [
    ...['patches', 'patchesStrategicMerge', 'configurations', 'transformers', 'generators', 'crds'].flatMap((list) =>
      listAt(body, list),
    ),
    ...inEach(['patches', 'patchesJson6902', 'replacements'], 'path'),
    ...inEach(['helmCharts'], 'valuesFile'),
    ...generated.map((entry) => (typeof entry === 'string' ? entry.replace(/^[^=]*=/, '') : undefined)),
    valueAt(body, 'openapi', 'path'),
  ];
}

/** The files that these documents use as patches, generator input or settings. Those hold no whole objects. */
export function kustomizeInputs(manifests: readonly Manifest[]): Set<string> {
  const kustomizations = manifests.filter(isKustomization);
  const filesIn = (entriesOf: (manifest: Manifest) => readonly (JsonValue | undefined)[]): string[] =>
    kustomizations.flatMap((manifest) =>
      entriesOf(manifest)
        .filter((entry) => typeof entry === 'string')
        .map((entry) => displayPath(path.resolve(path.dirname(fileOf(manifest)), entry))),
    );
  const resources = new Set(filesIn(({ body }) => listAt(body, 'resources')));
  return new Set(filesIn(inputsOf).filter((file) => !resources.has(file)));
}
