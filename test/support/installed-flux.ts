import { lint } from '../../src/commands/lint/lint';
import type { JsonObject } from '../../src/core/json';
import { tempDir } from './files';
import { layer, yaml } from './repository';

export function controller(name: string, release: string, args: string[] = []): JsonObject {
  const labels = { app: name };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace: 'flux-system', labels: { 'app.kubernetes.io/version': `v${release}` } },
    spec: {
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: { containers: [{ name: 'manager', image: 'mirror.example.com/manager', args }] },
      },
    },
  };
}

/** Flux's usual controllers and those in `args`, without their CRDs. */
export function controllers(release: string, args: Record<string, string[]> = {}): JsonObject[] {
  const usual = {
    'source-controller': [],
    'kustomize-controller': [],
    'helm-controller': [],
    'notification-controller': [],
  };
  return Object.entries({ ...usual, ...args }).map(([name, own]) => controller(name, release, own));
}

export function instance(version: string, spec: JsonObject = {}): JsonObject {
  const sync = {
    kind: 'GitRepository',
    url: 'https://git.example.com/fleet',
    ref: 'refs/heads/main',
    path: 'clusters/prod',
  };
  return {
    apiVersion: 'fluxcd.controlplane.io/v1',
    kind: 'FluxInstance',
    metadata: { name: 'flux', namespace: 'flux-system' },
    spec: { distribution: { version, registry: 'ghcr.io/fluxcd' }, sync, ...spec },
  };
}

/** A repository whose entry holds `flux` and the layer `apps`, which has these objects and this spec. */
export function repositoryWith(
  flux: JsonObject[],
  objects: JsonObject[],
  spec: JsonObject = {},
): Record<string, string> {
  return { 'clusters/prod/all.yaml': yaml(...flux, layer('apps', spec)), 'apps/all.yaml': yaml(...objects) };
}

/** `error unknown-field: The message.` for each finding of these rules. */
export async function verdictsOn(files: Record<string, string>, rules: RegExp): Promise<string[]> {
  const { findings } = await lint({ root: tempDir(files) });
  return findings
    .filter(({ rule }) => rules.test(rule))
    .map(({ severity, rule, message }) => `${severity} ${rule}: ${message}`);
}
