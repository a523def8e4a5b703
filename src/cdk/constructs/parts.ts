import type { Subject } from '../../analysis/analyze';
import type { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { Finding } from '../../core/finding';
import type { Existing } from '../../core/fleet';
import type { ObjectId } from '../../core/identity';
import type { JsonObject } from '../../core/json';
import type { KindDefinition } from '../../core/kind';
import type { Manifest } from '../../core/manifest';
import type { DeclaredFlux } from '../../core/platform';
import type { ReferenceTable } from '../../core/reference-field';
import type { Pinned } from '../../output/pin-versions';
import type { Ref } from '../resource/reference';
import { CONVERGING, type ResolvedDefaults } from './defaults';
import { addTraits, traitsOf } from '../resource/traits';

// What the pass over the tree needs to know of our constructs. It is kept apart from their classes, which call that pass.

export interface BuildSettings {
  /** Kinds whose schemas count although no object of their class may be in the app. */
  readonly kinds?: readonly KindDefinition[];
  readonly references?: ReferenceTable;
  /** Says which versions the lock puts in place of the cluster's ranges. */
  readonly pin?: (part: ClusterPart, cluster: Subject) => Pinned | undefined;
  /** Adds what the cluster's locked charts install. */
  readonly render?: (part: ClusterPart, cluster: Subject) => Subject;
  /** Has the last word on the objects as they are written. */
  readonly revise?: (
    cluster: ClusterPart,
    objects: readonly Manifest[],
  ) => { readonly objects: readonly Manifest[]; readonly findings: readonly Finding[] };
}

export interface AppPart {
  readonly is: 'app';
  readonly defaults: ResolvedDefaults;
  readonly root: string;
  /** The app's root as a path in the source. */
  readonly pathPrefix: string;
  buildSettings(): BuildSettings;
}

export interface ClusterPart {
  readonly is: 'cluster';
  readonly name: string;
  readonly path: string;
  readonly layersPath: string;
  readonly pathPrefix: string;
  readonly source: ObjectId;
  readonly defaults: ResolvedDefaults;
  readonly decryption?: { readonly secretRef?: { readonly name: string }; readonly serviceAccountName?: string };
  /** Settings of the Kustomization that syncs the entry. */
  readonly sync?: JsonObject;
  readonly lockdown: boolean;
  /** Flux Operator makes its source, and a Kustomization of the same name for its entry. */
  readonly isOperated: boolean;
  readonly kubernetes?: string;
  readonly flux?: DeclaredFlux;
  readonly existing: Existing;
  readonly removed: readonly string[];
}

export interface LayerPart {
  readonly is: 'layer';
  /** One that reads from another source has none. */
  readonly path: string | undefined;
  readonly files: 'single' | 'per-object';
  readonly resources: readonly string[];
  readonly kustomization: ApiObject;
  readonly neverWaitsFor: readonly IConstruct[];
}

export type Part = AppPart | ClusterPart | LayerPart;

/** A post-build variable: its value, or the ConfigMap or Secret that holds it. */
export type Variable =
  | { readonly value: string; readonly isText: boolean }
  | { readonly from: Ref | { readonly kind: string; readonly name: string } };

export const partOf = (construct: IConstruct): Part | undefined => traitsOf(construct).part;
export const setPart = (construct: IConstruct, part: Part): void => addTraits(construct, { part });

/** The nearest construct, from `start` upwards, that is one of these. */
export function nearest<Is extends Part['is']>(
  start: IConstruct | undefined,
  ...kinds: Is[]
): { construct: IConstruct; part: Extract<Part, { is: Is }> } | undefined {
  for (let construct = start; construct; construct = construct.node.scope) {
    const part = partOf(construct);
    if (part && kinds.includes(part.is as Is)) return { construct, part: part as Extract<Part, { is: Is }> };
  }
  return undefined;
}

export function defaultsAt(scope: IConstruct): ResolvedDefaults {
  return nearest(scope, 'cluster', 'app')?.part.defaults ?? CONVERGING;
}
