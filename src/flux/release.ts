import { createHash } from 'node:crypto';
import { stringAt, valueAt } from '../core/json';
import type { Manifest } from '../core/manifest';

/** The Helm release behind a HelmRelease. A change to any of these makes Flux uninstall it and install anew. */
export interface Release {
  readonly name: string;
  readonly targetNamespace: string;
  readonly storageNamespace: string;
  /** The chart's name or path. With a `chartRef` only the source knows it. */
  readonly chart?: string;
}

const LONGEST_NAME = 53;

// GetReleaseName, GetStorageNamespace in https://github.com/fluxcd/helm-controller/blob/v1.5.5/api/v2/helmrelease_types.go
export function releaseOf({ id, body }: Manifest): Release {
  const target = stringAt(body, 'spec', 'targetNamespace');
  const name = stringAt(body, 'spec', 'releaseName') ?? (target === undefined ? id.name : `${target}-${id.name}`);
  const chart = stringAt(body, 'spec', 'chart', 'spec', 'chart');
  return {
    name: name.length > LONGEST_NAME ? shorten(name) : name,
    targetNamespace: target ?? id.namespace ?? '',
    storageNamespace: stringAt(body, 'spec', 'storageNamespace') ?? id.namespace ?? '',
    ...(chart === undefined ? {} : { chart }),
  };
}

// ShortenName in https://github.com/fluxcd/helm-controller/blob/v1.5.5/internal/release/name.go
function shorten(name: string): string {
  return `${name.slice(0, 40)}-${createHash('sha256').update(name).digest('hex').slice(0, 12)}`;
}

// The namespace that installing the release creates. Flux ignores `createNamespace` without a `targetNamespace`.
// newInstall in https://github.com/fluxcd/helm-controller/blob/v1.5.5/internal/action/install.go
export function namespaceCreatedBy({ body }: Manifest): string | undefined {
  if (valueAt(body, 'spec', 'install', 'createNamespace') !== true) return undefined;
  return stringAt(body, 'spec', 'targetNamespace');
}

// Whether the chart's `crds/` folder is left out. The deprecated `install.skipCRDs` is accepted, but no longer read.
// Install in https://github.com/fluxcd/helm-controller/blob/v1.5.5/internal/action/install.go
export function skipsCrds({ body }: Manifest): boolean {
  return valueAt(body, 'spec', 'install', 'crds') === 'Skip';
}

// How often a failed install is tried again. By default it is not, unless the gate `DefaultToRetryOnFailure` is on.
// https://github.com/fluxcd/helm-controller/blob/v1.5.5/docs/spec/v2/helmreleases.md#install-remediation
export function installRetries({ body }: Manifest, retriesOnFailure = false): number {
  const install = valueAt(body, 'spec', 'install');
  const strategy = stringAt(install, 'strategy', 'name');
  if (strategy === undefined ? retriesOnFailure : strategy === 'RetryOnFailure') return Infinity;
  const retries = Number(valueAt(install, 'remediation', 'retries') ?? 0);
  return retries >= 0 ? retries : Infinity;
}

export const retriesInstall = (release: Manifest): boolean => installRetries(release) > 0;
