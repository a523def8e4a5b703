import type { Finding } from '../../../src/core/finding';
import { looseObjects } from '../../../src/core/fleet';
import type { JsonObject } from '../../../src/core/json';
import { manifestOf, type Manifest } from '../../../src/core/manifest';
import { NO_ORIGIN } from '../../../src/core/origin';
import type { Rule } from '../../../src/analysis/rules/rule';
import { runRules } from '../../../src/analysis/rules/run';
import { catalogFor } from '../../../src/kubernetes/catalog';

const API_VERSIONS: [RegExp, string][] = [
  [/^Kustomization$/, 'kustomize.toolkit.fluxcd.io/v1'],
  [/^HelmRelease$/, 'helm.toolkit.fluxcd.io/v2'],
  [/^(Alert|Provider)$/, 'notification.toolkit.fluxcd.io/v1beta3'],
  [/^Receiver$/, 'notification.toolkit.fluxcd.io/v1'],
  [/^Image/, 'image.toolkit.fluxcd.io/v1'],
  [/^ArtifactGenerator$/, 'source.extensions.fluxcd.io/v1beta1'],
  [/./, 'source.toolkit.fluxcd.io/v1'],
];

/** One of Flux's objects, at its newest version. */
export function flux(kind: string, spec: object, name = 'app', namespace = 'shop'): JsonObject {
  const apiVersion = API_VERSIONS.find(([pattern]) => pattern.test(kind))![1];
  return { apiVersion, kind, metadata: { name, namespace }, spec: spec as JsonObject };
}

export const manifest = (body: object, facts?: Partial<Manifest>): Manifest => ({
  ...manifestOf(body as JsonObject, NO_ORIGIN),
  ...facts,
});

/** What rules find in bodies or manifests. */
export function findingsOf(rules: readonly Rule[], objects: object[], from: 'app' | 'files' = 'app'): Finding[] {
  const manifests = objects.map((object) => ('body' in object ? (object as Manifest) : manifest(object)));
  return runRules(rules, looseObjects(manifests.map((each) => (from === 'app' ? { ...each, declared: true } : each))), {
    catalog: catalogFor(manifests),
  });
}

/** `error unknown-field spec.intervall`. */
export const brief = (findings: readonly Finding[]): string[] =>
  findings.map(({ severity, rule, field = '' }) => `${severity} ${rule} ${field}`.trim());

export const wordsOf = ({ message, hint = '' }: Finding): string => `${message} ${hint}`.trim();
