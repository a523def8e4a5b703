import type { HelmReleaseSpec, KustomizationSpec } from '../../../imports/flux';
import { isPlain } from '../resource/instances';
import { checkProps } from './known-props';

/** Each level of a spec is optional, since it is merged with the defaults. Lists and references stay whole. */
export type Overrides<Spec> = {
  readonly [Key in keyof Spec]?: Key extends 'install' | 'upgrade' ? Overrides<NonNullable<Spec[Key]>> : Spec[Key];
};

/** What Layers, HelmApps and Tenants start from. A cluster's are merged over the app's, and those over fluxcdk's. */
export interface Defaults {
  /**
   * The spec of each layer's Kustomization, or `false` for only what Flux requires.
   * @default interval 10m, retryInterval 30s, timeout 5m, prune and wait
   */
  readonly layer?: Overrides<Omit<KustomizationSpec, 'path' | 'dependsOn'>> | false;
  /**
   * The spec of each HelmApp's HelmRelease, or `false` for only what Flux requires.
   * @default interval 10m; an install is retried until it works, an upgrade three times
   */
  readonly release?: Overrides<Omit<HelmReleaseSpec, 'chart' | 'chartRef' | 'values'>> | false;
  /**
   * The spec of each source that a HelmApp or a Tenant makes.
   * @default interval 10m
   */
  readonly source?: { readonly interval?: string; readonly timeout?: string };
  /**
   * Whether synth adds the `dependsOn` and health checks that the layers need. Without it they are findings.
   * @default true
   */
  readonly inferDependencies?: boolean;
  /**
   * Whether synth writes the version that `fluxcdk.lock` has for each chart, in place of the range in the code. A chart
   * then moves only by a commit: see `fluxcdk update` and `fluxcdk promote`.
   * @default false; `fluxcdk init` turns it on
   */
  readonly pinVersions?: boolean;
}

export interface ResolvedDefaults {
  readonly layer: Overrides<KustomizationSpec>;
  readonly release: Overrides<HelmReleaseSpec>;
  readonly source: { readonly interval: string };
  readonly inferDependencies: boolean;
  readonly pinVersions: boolean;
}

const REQUIRED = { layer: { interval: '10m', prune: true }, release: { interval: '10m' } };

// Flux's own defaults do not converge: one early failure costs a whole interval, or stalls a release for good.
export const CONVERGING: ResolvedDefaults = {
  layer: { interval: '10m', retryInterval: '30s', timeout: '5m', prune: true, wait: true },
  release: { interval: '10m', install: { remediation: { retries: -1 } }, upgrade: { remediation: { retries: 3 } } },
  source: { interval: '10m' },
  inferDependencies: true,
  pinVersions: false,
};

export function withDefaults(base: ResolvedDefaults, defaults: Defaults = {}): ResolvedDefaults {
  checkProps('`defaults`', defaults, {
    layer: 'any',
    release: 'any',
    source: 'map',
    inferDependencies: 'flag',
    pinVersions: 'flag',
  });
  const { layer, release, ...rest } = defaults;
  return {
    ...merge(base, rest),
    layer: layer === false ? REQUIRED.layer : merge(base.layer, layer),
    release: release === false ? REQUIRED.release : merge(base.release, release),
  };
}

/** Merges maps, with `over` winning. Anything else is replaced whole, and so is a reference. */
export function merge<Base extends object>(base: Base, over: object = {}): Base {
  const entries = new Map<string, unknown>(Object.entries(base));
  for (const [key, value] of Object.entries(over) as [string, unknown][]) {
    const under = entries.get(key);
    const merges = isMap(under) && isMap(value) && !key.endsWith('Ref');
    if (value !== undefined) entries.set(key, merges ? merge(under, value) : value);
  }
  return Object.fromEntries(entries) as Base;
}

function isMap(value: unknown): value is object {
  return typeof value === 'object' && value !== null && isPlain(value) && !('resolve' in value);
}
