import type { JsonObject } from '../../src/core/json';
import { emitDocument } from '../../src/core/yaml/emit';
import { readManifests } from '../../src/core/yaml/manifests';
import { tempDir } from './files';
import { run } from './run';

export interface Read {
  ok: boolean;
  objects: JsonObject[];
  stderr: string;
}

async function objectsFrom(command: string, args: string[]): Promise<Read> {
  const { status, stdout, stderr } = await run(command, args);
  const { manifests, findings } = readManifests(stdout, command);
  if (findings.length > 0) throw new Error(`The output of ${command} is unreadable: ${JSON.stringify(findings)}`);
  return { ok: status === 0, objects: manifests.map(({ body }) => body), stderr };
}

function numbered(texts: readonly (string | Uint8Array)[]): Record<string, string | Uint8Array> {
  return Object.fromEntries(texts.map((text, index) => [`${String(index).padStart(6, '0')}.yaml`, text]));
}

/** What kubectl reads from these files. It goes on after one that it rejects. */
export async function readByKubectl(texts: readonly (string | Uint8Array)[]): Promise<Read> {
  const folder = tempDir(numbered(texts));
  return withoutLabels(await objectsFrom('kubectl', ['label', '--local', '-f', folder, '-o', 'json', 'read=yes']), [
    'read',
  ]);
}

export function readByKustomize(texts: readonly (string | Uint8Array)[]): Promise<Read> {
  const files = numbered(texts);
  const kustomization = emitDocument({ resources: Object.keys(files), sortOptions: { order: 'fifo' } });
  return objectsFrom('kustomize', ['build', tempDir({ ...files, 'kustomization.yaml': kustomization })]);
}

export function kustomizationWith(spec: JsonObject): JsonObject {
  return {
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    metadata: { name: 'apps', namespace: 'flux-system' },
    spec: { interval: '1m', prune: true, sourceRef: { kind: 'GitRepository', name: 'flux-system' }, ...spec },
  };
}

/** What `flux build` makes of these objects, less the labels that name their owner. */
export async function builtByFlux(objects: readonly JsonObject[], kustomization: JsonObject): Promise<Read> {
  const folder = tempDir({
    'ks.yaml': emitDocument(kustomization),
    'layer/manifests.yaml': objects.map((object) => emitDocument(object)).join('---\n'),
  });
  const where = ['--path', `${folder}/layer`, '--kustomization-file', `${folder}/ks.yaml`];
  const read = await objectsFrom('flux', ['build', 'kustomization', 'apps', ...where, '--dry-run']);
  return withoutLabels(read, ['kustomize.toolkit.fluxcd.io/name', 'kustomize.toolkit.fluxcd.io/namespace']);
}

function withoutLabels(read: Read, keys: readonly string[]): Read {
  for (const object of read.objects) {
    const metadata = object.metadata as { labels?: JsonObject };
    for (const key of keys) delete metadata.labels?.[key];
    if (Object.keys(metadata.labels ?? {}).length === 0) delete metadata.labels;
  }
  return read;
}
