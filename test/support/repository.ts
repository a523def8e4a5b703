import * as path from 'node:path';
import type { Finding } from '../../src/core/finding';
import type { JsonObject } from '../../src/core/json';
import type { Manifest } from '../../src/core/manifest';
import { emitDocument } from '../../src/core/yaml/emit';

/** A YAML file of these documents. */
export function yaml(...documents: JsonObject[]): string {
  return documents.map((document) => emitDocument(document)).join('---\n');
}

export function fluxObject(apiVersion: string, kind: string, name: string, spec: JsonObject): JsonObject {
  return { apiVersion, kind, metadata: { name, namespace: 'flux-system' }, spec: { interval: '10m', ...spec } };
}

/** A Flux Kustomization for the folder of its name, on bootstrap's source. */
export function layer(name: string, spec: JsonObject = {}): JsonObject {
  const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
  return fluxObject('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, {
    path: `./${name}`,
    prune: true,
    sourceRef,
    ...spec,
  });
}

export function gitRepository(name: string, spec: JsonObject = {}): JsonObject {
  const address = { url: 'ssh://git@git.example.com/acme/fleet', ref: { branch: 'main' } };
  return fluxObject('source.toolkit.fluxcd.io/v1', 'GitRepository', name, { ...address, ...spec });
}

export function configMap(name: string, data: JsonObject = {}, namespace = 'flux-system'): JsonObject {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace }, data };
}

export const namesOf = (objects: Iterable<Manifest> = []): string[] => [...objects].map(({ id }) => id.name);

/** `apps/a.yaml:3`. */
export function placeOf(root: string, place: { file?: string; line?: number } | undefined): string {
  return [path.relative(root, place?.file ?? root), place?.line].filter(Boolean).join(':');
}

/** `build-failed apps/a.yaml:3 The message.` */
export function linesOf(root: string, findings: readonly Finding[]): string[] {
  return findings.map((finding) => `${finding.rule} ${placeOf(root, finding)} ${finding.message}`);
}
