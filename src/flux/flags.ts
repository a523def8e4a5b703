import type { ControllerFlags, FluxFlags } from '../core/controller-flags';
import type { ClusterModel } from '../core/fleet';
import type { GroupKind } from '../core/identity';
import { stringAt } from '../core/json';
import type { Manifest } from '../core/manifest';
import { behaves, surelyBehaves } from './behaviour';
import { CONTROLLERS, controllerOf } from './installation';
import { HELM_RELEASE, KUSTOMIZATION } from './kinds';
import { fluxOf } from './releases';

type Flagged = Pick<ClusterModel, 'flags' | 'lockdown' | 'flux'>;

// source-controller follows no reference elsewhere. https://fluxcd.io/flux/installation/configuration/multitenancy/
export function lockdownOf(controller: string, defaultServiceAccount = 'default'): ControllerFlags {
  return controller === 'source-controller'
    ? {}
    : { noCrossNamespaceRefs: true, noRemoteBases: true, defaultServiceAccount };
}

/** The flags of a cluster that is said to be locked down, whatever its files show. */
export function lockedDown(flags: FluxFlags = {}): FluxFlags {
  return Object.fromEntries(Object.keys(CONTROLLERS).map((name) => [name, { ...flags[name], ...lockdownOf(name) }]));
}

/** The flags of the controller that reconciles a kind. Where no file shows them, `lockdown` stands for all of them. */
export function flagsFor({ flags, lockdown }: Flagged, kind: GroupKind): ControllerFlags {
  const controller = controllerOf(kind);
  if (controller === undefined) return {};
  return flags ? (flags[controller] ?? {}) : lockdown ? lockdownOf(controller) : {};
}

/** Whether a feature gate that is off by default is on for the controller of a kind. */
export function hasGate(cluster: Flagged, kind: GroupKind, gate: string): boolean {
  return flagsFor(cluster, kind).gates?.[gate] === true;
}

/** Whether an undefined variable without a default is sure to fail its Kustomization. */
export function substitutesStrictly(cluster: Flagged): boolean {
  const gate = flagsFor(cluster, KUSTOMIZATION).gates?.StrictPostBuildSubstitutions;
  return gate ?? surelyBehaves(fluxOf(cluster), 'strictSubstitution');
}

/** Whether a release's post-renderers also see its hooks. */
export function postRendersHooks(cluster: Flagged, { body }: Manifest): boolean {
  if (!behaves(fluxOf(cluster), 'postRendersHooks')) return false;
  const strategy = stringAt(body, 'spec', 'postRenderStrategy');
  return strategy === undefined ? !hasGate(cluster, HELM_RELEASE, 'UseHelm3Defaults') : strategy !== 'nohooks';
}

// Whether kustomize-controller applies a kind after the classes and before the rest.
// IsCustomStage in https://github.com/fluxcd/pkg/blob/ssa/v0.76.1/ssa/utils/is.go
export function isInCustomStage(cluster: Flagged, { group, kind }: GroupKind): boolean {
  return flagsFor(cluster, KUSTOMIZATION).customStage?.includes(`${group}/${kind}`) === true;
}
