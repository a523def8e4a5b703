import type { FluxModel } from '../core/platform';
import { compareReleases } from '../core/version';

/** Where Flux's releases differ in more than their schemas: the first one that behaves so. */
const SINCE = {
  // helm-controller runs Helm 4, and installs with server-side apply unless UseHelm3Defaults is on.
  // https://github.com/fluxcd/helm-controller/blob/v1.5.5/internal/action/install.go
  helmAppliesOnServer: '2.8.0',
  // An undefined variable without a default fails the Kustomization, unless StrictPostBuildSubstitutions is off.
  // https://github.com/fluxcd/kustomize-controller/blob/v1.9.1/internal/features/features.go
  strictSubstitution: '2.9.0',
  // Post-renderers also see hooks, unless postRenderStrategy is nohooks or UseHelm3Defaults is on.
  // https://github.com/fluxcd/helm-controller/blob/v1.6.1/CHANGELOG.md
  postRendersHooks: '2.9.0',
  // An object that could not be pruned stays in the inventory, so Flux tries again.
  // https://github.com/fluxcd/kustomize-controller/blob/v1.9.1/CHANGELOG.md
  retriesPruning: '2.9.0',
  // A gcr Receiver checks its token against the `email` and `audience` of its Secret.
  // https://github.com/fluxcd/notification-controller/blob/v1.9.1/internal/server/receiver_handlers.go
  gcrAudience: '2.9.0',
  // An ArtifactGenerator's `exclude` is matched against the path in the source, and that below the fixed part of `from`.
  // https://github.com/fluxcd/source-watcher/blob/v2.2.1/internal/builder/builder.go
  excludesBelowFrom: '2.9.0',
  // A Kustomization's `images` entry merges into the folder's entry of that name. Before, it replaced it.
  // https://github.com/fluxcd/kustomize-controller/blob/v1.9.4/CHANGELOG.md
  mergesImages: '2.9.3',
} as const;

export type Behaviour = keyof typeof SINCE;

/** Whether the newest release that could be running behaves so. That is the one by which files are built. */
export function behaves({ releases }: FluxModel, behaviour: Behaviour): boolean {
  return compareReleases(releases.at(-1)!, SINCE[behaviour]) >= 0;
}

/** Whether each release that could be running does, which an error takes. */
export function surelyBehaves({ releases }: FluxModel, behaviour: Behaviour): boolean {
  return compareReleases(releases[0]!, SINCE[behaviour]) >= 0;
}

/** Whether the same files give the same objects under both. */
export function buildsAlike(a: FluxModel, b: FluxModel): boolean {
  return (['mergesImages', 'excludesBelowFrom'] as const).every((each) => behaves(a, each) === behaves(b, each));
}
