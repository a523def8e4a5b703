import type { FluxFlags } from './controller-flags';
import type { GroupKind, ObjectId } from './identity';
import type { FieldPath, JsonObject } from './json';
import type { Manifest, Provision } from './manifest';
import { ObjectSet } from './object-set';
import type { Origin } from './origin';
import type { FluxModel } from './platform';
import type { ReferenceTable } from './reference-field';

/** Why one layer waits for another. */
export interface LayerEdge {
  /** The name of the layer that comes first. */
  readonly on: string;
  /** What it needs from that layer, as far as manifests show. */
  readonly reasons: readonly string[];
}

/** One Flux Kustomization and what it applies. A ResourceSet of Flux Operator is one too. */
export interface LayerModel {
  /** Unique in its cluster: see `layerName`. */
  readonly name: string;
  /** It is also one of the parent's objects. The entry layer's is the one that `flux bootstrap` makes. */
  readonly kustomization: Manifest;
  /** The name of the layer that applies its Kustomization. Only the entry layer has none. */
  readonly parent?: string;
  /** Its folder below the repository's root, with forward slashes. A layer from another source has none. */
  readonly path?: string;
  readonly objects: readonly Manifest[];
  /** @internal The reasons for its `dependsOn`, when synth worked them out. */
  readonly edges?: readonly LayerEdge[];
}

/** @internal A local folder that was read in place of a source. */
export interface StandIn {
  /** How the user named the source. */
  readonly selector: string;
  readonly folder: string;
  /** The URL and revision that it stood for. */
  readonly address: string;
}

/** @internal A HelmRelease whose chart has been rendered. */
export interface ReleaseModel {
  readonly release: Manifest;
  readonly chart: {
    readonly name: string;
    /** The exact version that was rendered. */
    readonly version: string;
    readonly appVersion?: string;
    /** Of its content. */
    readonly digest: string;
    readonly isLocked: boolean;
    readonly standIns?: readonly StandIn[];
    /** Its files by their path in the chart, subcharts unpacked below `charts/`. */
    files(): ReadonlyMap<string, Uint8Array>;
  };
  /** What Helm installs. Fields that differ between two renders, or come from a Secret, are `unknown`. */
  readonly objects: readonly Manifest[];
  /** Some values are not known offline, so the real release may have other objects. */
  readonly isUncertain: boolean;
  /** The APIs that its templates ask `.Capabilities` for to some effect, and that are not sure to come before it. */
  readonly asks?: readonly {
    readonly api: GroupKind;
    /** The objects that it has only with that API. Not set if the templates fail without it. */
    readonly leftOut?: readonly Manifest[];
  }[];
}

/** @internal A release's chart and values. They are known even when the chart does not render. */
export interface PreparedChart {
  readonly chart: ReleaseModel['chart'];
  /** The same for two releases that Helm is given alike. */
  readonly key: string;
  /** `valuesFrom` and `values`, merged. */
  readonly values: JsonObject;
  /** The values that are not known offline. */
  readonly unknown: readonly FieldPath[];
  /** A source of values is not known offline, and may set anything. */
  readonly isOpen: boolean;
}

/** What a cluster gets from somewhere else than this repository. */
export interface Existing {
  readonly namespaces: readonly string[];
  readonly apis: readonly Provision[];
  readonly objects: readonly ObjectId[];
}

/** Something that could not be read offline. It may provide anything, so errors that it could cure become warnings. */
export interface Unseen {
  readonly layer: string;
  readonly cause:
    | 'other-source'
    | 'remote-base'
    | 'remote-file'
    | 'generated'
    | 'ciphertext'
    | 'patches'
    | 'build-failed'
    | 'overlay'
    | 'images'
    | 'chart'
    | 'chart-failed'
    | 'bootstrap';
  readonly description: string;
  readonly origin: Origin;
  /** @internal What is missing: a remote base's address, or a source's key. */
  readonly subject?: string;
  /** @internal That of the submodule which is missing. */
  readonly commit?: string;
  /** @internal The HelmRelease whose chart it is. */
  readonly release?: ObjectId;
  /** @internal The layer's whole source is another repository. */
  readonly isElsewhere?: true;
  /** @internal The build failed on a file or an overlay that we decline to read, or a locked chart is not at hand. */
  readonly refused?: true;
  /** @internal The program without which it cannot be built. */
  readonly missingTool?: 'kustomize' | 'helm';
}

/** A part of a cluster that could not be read here. */
export interface NotChecked {
  readonly cause: Unseen['cause'];
  readonly description: string;
  /** The program with which it would have been checked. */
  readonly missingTool?: 'kustomize' | 'helm';
  /** The HelmRelease whose chart it is. */
  readonly release?: ObjectId;
  readonly cluster: string;
  readonly layer: string;
  readonly file?: string;
  readonly line?: number;
}

export interface ClusterModel {
  readonly name: string;
  /** The entry layer comes first. There are none for objects that belong to no cluster. */
  readonly layers: readonly LayerModel[];
  /** The objects of all layers, and of the releases that have been rendered. */
  readonly objects: ObjectSet;
  /** @internal By the key of their HelmRelease. */
  readonly releases?: ReadonlyMap<string, ReleaseModel>;
  /** @internal By the key of their HelmRelease. */
  readonly charts?: ReadonlyMap<string, PreparedChart>;
  readonly existing: Existing;
  /** Whether Flux runs with its multi-tenancy lockdown. */
  readonly lockdown: boolean;
  /** @internal Its version of Kubernetes, if its app gives one: see `kubernetesOf`. */
  readonly kubernetes?: string;
  /** @internal See `fluxOf`. */
  readonly flux?: FluxModel;
  /** @internal The flags of each controller, where files show them: see `flagsFor`. */
  readonly flags?: FluxFlags;
  /** @internal The reference fields that the project adds for its own kinds. */
  readonly references?: ReferenceTable;
  /** @internal */
  readonly unseen: readonly Unseen[];
}

export interface Fleet {
  readonly clusters: readonly ClusterModel[];
}

export const FLUX_NAMESPACE = 'flux-system';

/** A layer is called by its Kustomization's name, with the namespace in front unless that is Flux's own. */
export function layerName(id: { readonly kind?: string; readonly namespace?: string; readonly name: string }): string {
  const name = id.namespace === undefined || id.namespace === FLUX_NAMESPACE ? id.name : `${id.namespace}/${id.name}`;
  // It may share its name with a Kustomization.
  return id.kind === 'ResourceSet' ? `${id.kind}/${name}` : name;
}

/** @internal A cluster that holds these layers and, unless `facts` say otherwise, nothing else. */
export function clusterOf(
  name: string,
  layers: readonly LayerModel[],
  facts: Partial<Omit<ClusterModel, 'name' | 'layers' | 'objects'>> = {},
): ClusterModel {
  return {
    name,
    layers,
    objects: new ObjectSet([...layers, ...(facts.releases?.values() ?? [])].flatMap(({ objects }) => objects)),
    releases: facts.releases,
    charts: facts.charts,
    existing: facts.existing ?? { namespaces: [], apis: [], objects: [] },
    lockdown: facts.lockdown ?? false,
    kubernetes: facts.kubernetes,
    flux: facts.flux,
    flags: facts.flags,
    references: facts.references,
    unseen: facts.unseen ?? [],
  };
}

/** Objects that belong to no cluster, in the shape that rules take. */
export function looseObjects(objects: readonly Manifest[]): ClusterModel {
  return { ...clusterOf('', []), objects: new ObjectSet(objects) };
}

/** @internal What a report says was checked. */
export function sizeOf({ name, layers, objects }: ClusterModel): { name: string; layers: number; objects: number } {
  return { name, layers: layers.length, objects: objects.all.length };
}
