import type { ClusterModel, LayerModel, PreparedChart, ReleaseModel } from '../../core/fleet';
import { CRD, formatId, formatKind, type GroupKind, type ObjectId } from '../../core/identity';
import { stringAt } from '../../core/json';
import type { KindDefinition } from '../../core/kind';
import { definedKind, type Manifest } from '../../core/manifest';
import { groupBy } from '../../core/object-set';
import { liveId } from '../facts/kinds';
import { bundledKinds } from '../../kubernetes/bundled';
import { Catalog } from '../../kubernetes/catalog';
import type { Past } from '../../repository/past';
import { artifactsMadeBy } from '../../repository/sources';
import { gapsOf, type Gap } from './gaps';
import { Protection } from './protection';

/** An object as one layer applies it, or as one of that layer's releases installs it. */
export interface Placed {
  readonly manifest: Manifest;
  readonly layer: LayerModel;
  /** Its identity as the API server sees it: a cluster-scoped kind has no namespace, whatever its manifest says. */
  readonly id: ObjectId;
  /** Its identity together with the cluster that it goes to. */
  readonly key: string;
  /** That cluster, as `targetOf` gives it. */
  readonly target: string;
}

/** All that a comparison needs of a CRD's definition: working out its schemas would only cost time. */
function scopeOf(crd: Manifest): KindDefinition {
  const scope = stringAt(crd.body, 'spec', 'scope') === 'Cluster' ? 'Cluster' : 'Namespaced';
  return { ...definedKind(crd), plural: '', scope, versions: [] };
}

/** Tells apart the objects that a layer with a `kubeConfig` sends to another cluster. */
export function targetOf({ kustomization }: LayerModel): string {
  return remoteOf(kustomization);
}

function remoteOf({ id, body }: Manifest): string {
  const config = (kind: string) => stringAt(body, 'spec', 'kubeConfig', kind, 'name');
  const name = config('secretRef') ?? config('configMapRef');
  return name === undefined ? '' : `${id.namespace}/${name} `;
}

/** One side of a comparison: a cluster, indexed. */
export class Side {
  readonly all: Placed[] = [];
  /** The objects of the releases that have been rendered. They are not among `all`. */
  readonly installed: Placed[] = [];
  readonly layers = new Map<string, LayerModel>();
  readonly entry: LayerModel | undefined;
  /** The layers whose objects are not all known, by name. */
  readonly gaps: ReadonlyMap<string, Gap>;
  readonly protection: Protection;
  readonly catalog: Catalog;
  private readonly byPath: Map<string | undefined, LayerModel[]>;
  private readonly generators = new Map<string, Placed>();
  private readonly byLayer = new Map<LayerModel, Placed[]>();
  private readonly byKey: Map<string, Placed[]>;
  private readonly byRelease = new Map<string, Placed[]>();
  private readonly installedByKey: Map<string, Placed[]>;
  private readonly byKustomization = new Map<string, LayerModel>();
  private readonly crds = new Map<string, Manifest>();

  constructor(
    readonly cluster: ClusterModel | undefined,
    past?: Past,
  ) {
    this.protection = new Protection(past);
    this.entry = cluster?.layers[0];
    for (const crd of cluster?.objects.ofKind(CRD) ?? []) this.crds.set(formatKind(definedKind(crd)), crd);
    this.catalog = new Catalog([...[...this.crds.values()].map(scopeOf), ...bundledKinds()]);
    for (const layer of cluster?.layers ?? []) this.add(layer);
    this.byPath = groupBy(this.layers.values(), (layer) => layer.path);
    this.gaps = gapsOf(cluster);
    this.byKey = groupBy(this.all, (placed) => placed.key);
    this.installedByKey = groupBy(this.installed, (placed) => placed.key);
  }

  objectsOf(layer: LayerModel): readonly Placed[] {
    return this.byLayer.get(layer) ?? [];
  }

  /** Each layer's copy of an object. */
  find(key: string): readonly Placed[] {
    return this.byKey.get(key) ?? [];
  }

  /** Whether a layer or a release has this object. */
  has(key: string): boolean {
    return this.byKey.has(key) || this.installedByKey.has(key);
  }

  /** What a HelmRelease installs, if its chart has been rendered. */
  contentsOf(release: Placed): readonly Placed[] | undefined {
    return this.byRelease.get(release.key);
  }

  modelOf({ manifest }: Placed): ReleaseModel | undefined {
    return this.cluster?.releases?.get(manifest.key);
  }

  chartOf({ manifest }: Placed): PreparedChart | undefined {
    return this.cluster?.charts?.get(manifest.key);
  }

  /** An object that Flux reads. An ExternalArtifact gives its generator. */
  lookup(id: ObjectId): Placed | undefined {
    return this.find(formatId(id))[0] ?? this.generators.get(formatId(id));
  }

  layersAt(path: string | undefined): readonly LayerModel[] {
    return this.byPath.get(path) ?? [];
  }

  isNamespaced(kind: GroupKind): boolean {
    return this.catalog.get(kind)?.scope === 'Namespaced';
  }

  /** The layer that a Kustomization stands for. */
  layerOf(kustomization: Placed): LayerModel | undefined {
    return this.byKustomization.get(kustomization.key);
  }

  crdOf(kind: GroupKind): Manifest | undefined {
    return this.crds.get(formatKind(kind));
  }

  /** The objects of any layer, identified as this side would identify them. */
  place(layer: LayerModel, objects = layer.objects, target = targetOf(layer)): Placed[] {
    return objects.map((manifest): Placed => {
      const id = liveId(manifest.id, this.catalog);
      return { manifest, layer, id, target, key: target + (id === manifest.id ? manifest.key : formatId(id)) };
    });
  }

  private add(layer: LayerModel): void {
    const objects = this.place(layer);
    for (const object of objects) {
      this.all.push(object);
      for (const id of artifactsMadeBy(object.manifest)) this.generators.set(formatId(id), object);
      const model = this.byRelease.has(object.key) ? undefined : this.modelOf(object);
      if (!model) continue;
      this.byRelease.set(object.key, this.place(layer, model.objects, object.target + remoteOf(object.manifest)));
      this.installed.push(...this.contentsOf(object)!);
    }
    this.layers.set(layer.name, layer);
    this.byLayer.set(layer, objects);
    this.byKustomization.set(layer.kustomization.key, layer);
  }
}
