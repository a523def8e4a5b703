import type { ObjectId } from './identity';

/** The Flux that a cluster runs. */
export interface FluxModel {
  /** As it is written: a release, a minor or a range. */
  readonly version: string;
  /** What could be running, oldest first, and at least one. A release that we do not know may be among them. */
  readonly releases: readonly string[];
  readonly from: 'app' | 'manifests' | 'instance' | 'default';
  /** Its controllers. Where nothing shows them, it may have all. */
  readonly components?: readonly string[];
  /** What the files say of the version, whatever the app does, and the Deployment or instance that says it. */
  readonly found?: { readonly version: string; readonly releases: readonly string[]; readonly holder: ObjectId };
}

/** What an app says of a cluster's Flux. */
export interface DeclaredFlux {
  readonly version?: string;
  readonly extraComponents?: readonly string[];
}
