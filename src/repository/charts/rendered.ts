import type { PreparedChart, ReleaseModel } from '../../core/fleet';
import type { FieldPath } from '../../core/json';
import type { Manifest } from '../../core/manifest';

export interface RenderRequest {
  readonly release: Manifest;
  /** What the cluster serves beyond Kubernetes' own APIs, as `group/version` and `group/version/Kind`. */
  readonly apis?: readonly string[];
  /** @default the cluster's */
  readonly kubeVersion?: string;
}

export type Rendered = { readonly status: 'rendered'; readonly model: ReleaseModel } | Failed | Skipped;

/** All that goes into a release's render, but for the cluster's APIs and version. */
export interface Prepared extends PreparedChart {
  readonly status: 'prepared';
  /** Whether the chart could ask `.Capabilities` for this API or group. With the empty text, for any. */
  asksFor(api: string): boolean;
}

/** Flux would not install the release. */
export interface Failed {
  readonly status: 'failed';
  readonly stage: 'chart' | 'lock' | 'values' | 'kube-version' | 'template' | 'post-render';
  /** Otherwise something that only the cluster knows may cure it. */
  readonly isCertain: boolean;
  readonly isLocked: boolean;
  readonly message: string;
  readonly hint?: string;
  /** The release, or its HelmChart. */
  readonly object: Manifest;
  readonly field?: FieldPath;
}

/** The release's chart was not rendered. */
export interface Skipped {
  readonly status: 'skipped';
  readonly cause: 'not-locked' | 'not-cached' | 'fetch-failed' | 'missing-tool' | 'other-source' | 'unknown';
  readonly isLocked: boolean;
  readonly description: string;
  readonly missingTool?: 'helm' | 'kustomize';
}

/** Ends the work on one release. Whoever catches it knows the release, and whether its chart is locked. */
export class Unrendered extends Error {
  constructor(readonly outcome: (Omit<Failed, 'isLocked' | 'object'> & Partial<Failed>) | Omit<Skipped, 'isLocked'>) {
    super(outcome.status === 'failed' ? outcome.message : outcome.description);
  }
}

type Details = Partial<Pick<Failed, 'isCertain' | 'hint' | 'object' | 'field'>>;

export function failure(stage: Failed['stage'], message: string, details?: Details): Unrendered {
  return new Unrendered({ status: 'failed', stage, isCertain: true, message, ...details });
}

export function skip(cause: Skipped['cause'], description: string, missingTool?: Skipped['missingTool']): Unrendered {
  return new Unrendered({ status: 'skipped', cause, description, ...(missingTool && { missingTool }) });
}
