import type { ClusterModel, LayerModel } from '../../../core/fleet';
import type { ObjectId } from '../../../core/identity';
import type { Manifest, NamedWaiver } from '../../../core/manifest';
import type { AdoptNote, UpgradeNotes } from '../types';

/** An object that the program is to make. */
export interface Adopted {
  /** As its file will have it: overlays applied, variables not. */
  written: Manifest;
  /** What it is in the cluster. */
  readonly id: ObjectId;
  /** The reason for each rule that is waived. */
  readonly waivers: Map<string, string>;
  /** The layer that it applies, if it is the Kustomization of one that is converted. */
  layer?: LayerPlan;
  /** Why it stays a plain Kustomization, with its folder as it was. */
  keptBecause?: string;
  /** That is because its files are in another source. */
  isElsewhere?: boolean;
}

/** An entry of a kustomization file, with the comments that stood above it. */
export interface Listed {
  readonly entry: string;
  readonly comments: readonly string[];
}

export interface LayerPlan {
  readonly model: LayerModel;
  readonly parent?: LayerPlan;
  /** The entry has none. */
  readonly kustomization?: Adopted;
  /** Where synth writes it, below the root. */
  readonly folder: string;
  readonly objects: readonly Adopted[];
  /** What its kustomization file lists beside synth's files. */
  readonly resources: readonly Listed[];
  /** The fields of its Kustomization's spec that change: its path, and those that are now part of its objects. */
  readonly folded: readonly string[];
}

export interface ClusterPlan {
  readonly model: ClusterModel;
  readonly entry: string;
  readonly layersPath: string;
  /** The entry comes first, and each layer after its parent. */
  readonly layers: readonly [LayerPlan, ...LayerPlan[]];
  /** The files that stay YAML in the new tree, by their path below the root. */
  readonly files: ReadonlyMap<string, string | Uint8Array>;
  readonly carried: readonly AdoptNote[];
  readonly upgrades: UpgradeNotes;
  /** The ArtifactGenerators whose copy paths have changed, by their keys. */
  readonly generators: ReadonlySet<string>;
  /** For YAML that stays, and for the kinds of an older Flux. */
  readonly waivers: Map<string, NamedWaiver>;
}

/** Says why a layer has to stay as it is. */
export class Unconvertible extends Error {}

export function adoptedIn({ layers }: ClusterPlan): Adopted[] {
  return layers.flatMap(({ objects }) => objects);
}
