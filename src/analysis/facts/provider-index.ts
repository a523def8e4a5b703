import { HELM_RELEASE } from '../../flux/kinds';
import { installSteps } from '../../flux/helm-install';
import { skipsCrds } from '../../flux/release';
import { isSkipped } from '../../flux/stages';
import type { ClusterModel, LayerModel, ReleaseModel } from '../../core/fleet';
import { API_SERVICE, CRD, RBAC_GROUP } from '../../core/identity';
import { compareText, formatId, formatKind, isKind, type ObjectId } from '../../core/identity';
import { stringAt } from '../../core/json';
import type { Manifest, Provision } from '../../core/manifest';
import type { Catalog } from '../../kubernetes/catalog';
import { unusedCrdFile } from './chart-contents';
import { STORAGE_CLASS, isSystemClass } from './classes';
import { isBuiltIn, liveId } from './kinds';
import type { Need } from './needs';
import { isInEveryNamespace, preexistingObjects } from './preexisting';
import { apisProvidedBy, fallbackApisOf, objectsMadeBy } from './provisions';
import { subjectsOfAccount, subjectsOfBinding } from './service-accounts';

/** A layer, linked to the one that applies its Kustomization. */
export interface Layer extends Omit<LayerModel, 'parent'> {
  /** The objects that Flux creates, sorted, so that the order of the input decides nothing. */
  readonly objects: readonly Manifest[];
  readonly parent?: Layer;
  /** Where its objects go: `LOCAL_CLUSTER`, or a name made of each `spec.kubeConfig` on the way. */
  readonly targetCluster: string;
}

/** An object, with the layer that applies it. */
export type Placed = { readonly object: Manifest; readonly layer: Layer };

/** An object that meets a need. */
export interface Provider extends Placed {
  /** The object is not the target itself: a controller makes that once the object is healthy. */
  readonly viaController: boolean;
  /** If the object is a rendered HelmRelease, the provider in its chart. */
  readonly inner?: Provider;
}

/** A HelmRelease whose chart has been rendered. */
export interface Installed extends Placed {
  readonly model: ReleaseModel;
  /** See `installSteps`. */
  readonly steps: readonly (readonly Manifest[])[];
}

export const LOCAL_CLUSTER = '';

const VOLUME = { group: '', kind: 'PersistentVolume' };
const NONE: readonly Provider[] = [];

/** The cluster on which a Kustomization or a HelmRelease acts, given the one that it lives in. */
export function targetClusterOf({ id, body }: Manifest, livesIn: string): string {
  const name =
    stringAt(body, 'spec', 'kubeConfig', 'secretRef', 'name') ??
    stringAt(body, 'spec', 'kubeConfig', 'configMapRef', 'name');
  return name === undefined ? livesIn : `${livesIn}${id.namespace}/${name}>`;
}

/** Who provides what in a cluster. */
export class ProviderIndex {
  /** The entry layer first, then by name, with each parent before its children. */
  readonly layers: Layer[] = [];
  /** By the HelmRelease's key. One that installs into another cluster counts as not rendered. */
  readonly installed = new Map<string, Installed>();
  private readonly providers = new Map<string, Provider[]>();
  private readonly preexisting = new Set<string>();

  constructor(
    readonly cluster: ClusterModel,
    readonly catalog: Catalog,
  ) {
    this.addLayers();
    for (const layer of cluster.releases?.size ? this.layers : []) this.addReleases(layer);
    for (const layer of this.layers) for (const object of layer.objects) this.register(object, layer);
    for (const release of this.installed.values())
      for (const object of this.objectsIn(release)) this.register(object, release.layer);

    const isProvided = (id: ObjectId): boolean => this.providers.has(formatId(id));
    for (const id of preexistingObjects(cluster, isProvided)) this.preexisting.add(this.keyOf(id));
    for (const api of cluster.existing.apis) this.preexisting.add(apiKey(api));
  }

  /** Every object that a fresh cluster gets: those of the layers, then those of the charts. */
  everything(): Placed[] {
    return [
      ...this.layers.flatMap((layer) => layer.objects.map((object) => ({ object, layer }))),
      ...[...this.installed.values()].flatMap((release) =>
        this.objectsIn(release).map((object) => ({ object, layer: release.layer })),
      ),
    ];
  }

  /** The rendered release that an object is, or is a part of. */
  releaseAround({ key, helm }: Manifest): Installed | undefined {
    return this.installed.size === 0 ? undefined : this.installed.get(helm ? formatId(helm.release) : key);
  }

  /** An object of a chart provides through its HelmRelease. */
  asProvider(inner: Provider): Provider {
    const release = inner.object.helm && this.releaseAround(inner.object);
    return release ? { object: release.object, layer: inner.layer, viaController: true, inner } : inner;
  }

  /** Whether a need is met before Flux applies anything. */
  preexists(need: Need, key = this.keyOfNeed(need)): boolean {
    const { purpose, target } = need;
    if (purpose === 'roleBinding') return this.preexisting.has(formatId(target));
    if (purpose === 'crd') return this.preexisting.has(key) || this.preexisting.has(apiKey({ group: target.group }));
    if (isKind(target, CRD) && this.preexisting.has(apiKey({ group: groupOfCrd(target) }))) return true;
    return this.preexisting.has(key) || isInEveryNamespace(target) || isSystemClass(target);
  }

  /** The objects that can meet a need, each of which is enough. */
  providersOf({ purpose, target }: Need, targetCluster: string, key: string): readonly Provider[] {
    if (purpose === 'crd') return this.findApi(targetCluster, [key, apiKey({ group: target.group })]);
    if (purpose === 'roleBinding') return this.bindingsOf(target, targetCluster);
    // A claim binds to a volume of its class's name, whether or not there is such a class.
    if (purpose === 'platform' && isKind(target, STORAGE_CLASS))
      return this.find(targetCluster, [key, `volumes ${target.name}`]);
    const providers = this.providers.get(targetCluster + key);
    if (providers || !isKind(target, CRD)) return providers ?? NONE;
    // A chart that provides a CRD's group may hold it.
    return this.findApi(targetCluster, [`crds ${groupOfCrd(target)}`]);
  }

  bindingsOf(account: ObjectId, targetCluster: string): readonly Provider[] {
    const keys = subjectsOfAccount(account).map((subject) => `rights ${subject}`);
    return this.find(targetCluster, keys);
  }

  /** The objects that share an identity in one cluster, in the order of their layers. Those of charts come last. */
  *duplicates({ inCharts = false } = {}): Iterable<readonly Provider[]> {
    for (const [key, providers] of this.providers) {
      if (providers.length < 2) continue;
      const all = inCharts ? providers.map((provider) => provider.inner ?? provider) : providers;
      const copies = all.filter(({ object, layer }) => layer.targetCluster + this.keyOf(object.id) === key);
      if (copies.length > 1 && copies[0]?.object.id.name !== '') yield copies;
    }
  }

  /** Needs with the same key have the same providers. */
  keyOfNeed({ purpose, target }: Need): string {
    if (purpose === 'crd') return apiKey(target);
    return purpose === 'roleBinding' ? `rights ${formatId(target)}` : this.keyOf(target);
  }

  private keyOf(id: ObjectId): string {
    return formatId(liveId(id, this.catalog));
  }

  private find(targetCluster: string, keys: readonly string[]): readonly Provider[] {
    const lists = keys.map((key) => this.providers.get(targetCluster + key)).filter((list) => list !== undefined);
    return lists.length > 1 ? lists.flat() : (lists[0] ?? NONE);
  }

  private findApi(targetCluster: string, keys: readonly string[]): readonly Provider[] {
    const sure = this.find(targetCluster, keys);
    return sure.length > 0 ? sure : this.find(`${targetCluster}else `, keys);
  }

  private addLayers(): void {
    const [entry, ...others] = this.cluster.layers;
    if (!entry) return;
    const names = new Set(this.cluster.layers.map((layer) => layer.name));
    const children = new Map<string, LayerModel[]>();
    for (const layer of others.sort((a, b) => compareText(a.name, b.name))) {
      append(children, layer.parent !== undefined && names.has(layer.parent) ? layer.parent : entry.name, layer);
    }
    const place = (layer: LayerModel, parent?: Layer): void => {
      const objects = layer.objects.filter((object) => !isSkipped(object)).sort((a, b) => compareText(a.key, b.key));
      const targetCluster = parent ? targetClusterOf(layer.kustomization, parent.targetCluster) : LOCAL_CLUSTER;
      this.layers.push({ ...layer, objects, parent, targetCluster });
    };
    place(entry);
    for (const layer of this.layers) {
      for (const child of children.get(layer.name) ?? []) place(child, layer);
      children.delete(layer.name);
    }
  }

  private addReleases(layer: Layer): void {
    for (const object of layer.objects) {
      const model = this.cluster.releases?.get(object.key);
      if (!model || this.installed.has(object.key) || targetClusterOf(object, layer.targetCluster) !== LOCAL_CLUSTER)
        continue;
      this.installed.set(object.key, { object, layer, model, steps: installSteps(object, model.objects) });
    }
  }

  /** What a release's first install applies. */
  objectsIn({ model, steps }: Installed): Manifest[] {
    return [...model.objects.filter(({ helm }) => helm?.from === 'crds'), ...steps.flat()];
  }

  private register(object: Manifest, layer: Layer): void {
    const { id } = object;
    const itself = { object, layer, viaController: false };
    const add = (key: string, provider: Provider): void => append(this.providers, key, this.asProvider(provider));
    add(layer.targetCluster + (liveId(id, this.catalog) === id ? object.key : this.keyOf(id)), itself);
    if (id.group === RBAC_GROUP)
      for (const subject of subjectsOfBinding(object)) add(`${layer.targetCluster}rights ${subject}`, itself);
    if (isKind(id, VOLUME))
      add(`${layer.targetCluster}volumes ${stringAt(object.body, 'spec', 'storageClassName')}`, itself);
    if (isBuiltIn(id) && !object.provides && !isKind(id, CRD) && !isKind(id, API_SERVICE)) return;

    const targetCluster = isKind(id, HELM_RELEASE) ? targetClusterOf(object, layer.targetCluster) : layer.targetCluster;
    const provider = isKind(id, CRD) ? itself : { object, layer, viaController: true };
    for (const made of objectsMadeBy(object)) add(targetCluster + formatId(made), provider);
    const addApis = (prefix: string, apis: readonly Provision[]): void => {
      for (const api of apis) add(prefix + apiKey(api), provider);
      if (provider.viaController)
        for (const group of new Set(apis.map((api) => api.group))) add(`${prefix}crds ${group}`, provider);
    };
    const model = this.installed.get(object.key)?.model;
    if (model) {
      // Beside a render, `provides` stands for what an operator makes at run time.
      const { provides = [] } = object;
      return addApis('else ', skipsCrds(object) ? provides.filter((api) => !unusedCrdFile(model, api)) : provides);
    }
    addApis(targetCluster, apisProvidedBy(object));
    addApis(`${targetCluster}else `, fallbackApisOf(object));
  }
}

/** A CRD is named `<plural>.<group>`. */
const groupOfCrd = ({ name }: ObjectId): string => name.slice(name.indexOf('.') + 1);

function apiKey({ group, kind }: Provision): string {
  return `api ${formatKind({ group, kind: kind ?? '*' })}`;
}

function append<Value>(map: Map<string, Value[]>, key: string, value: Value): void {
  const list = map.get(key);
  if (list) list.push(value);
  else map.set(key, [value]);
}

/** Whether one of two layers is the other or creates it. */
export const areNested = (a: Layer, b: Layer): boolean => isWithin(a, b) || isWithin(b, a);

/** Whether `inner` is `outer`, or is created by it, directly or through other layers. */
export function isWithin(inner: Layer, outer: Layer): boolean {
  let layer: Layer | undefined = inner;
  while (layer && layer !== outer) layer = layer.parent;
  return layer !== undefined;
}
