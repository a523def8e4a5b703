import { FLUX_NAMESPACE, type LayerModel } from '../core/fleet';
import { isKind, type GroupKind } from '../core/identity';
import { listAt, scalarText, stringAt, valueAt } from '../core/json';
import type { Manifest } from '../core/manifest';
import type { DeclaredFlux, FluxModel } from '../core/platform';
import * as kinds from './kinds';
import type { Instance } from './operator/instance';
import { DEFAULT_FLUX, releaseWith, releasesOf } from './releases';

const DEPLOYMENT = { group: 'apps', kind: 'Deployment' };

/** Flux's controllers, each with the kinds that it brings. */
export const CONTROLLERS: Readonly<Record<string, readonly GroupKind[]>> = {
  'source-controller': kinds.SOURCE_KINDS,
  'kustomize-controller': [kinds.KUSTOMIZATION],
  'helm-controller': [kinds.HELM_RELEASE],
  'notification-controller': [kinds.ALERT, kinds.PROVIDER, kinds.RECEIVER],
  'image-reflector-controller': [kinds.IMAGE_REPOSITORY, kinds.IMAGE_POLICY],
  'image-automation-controller': [kinds.IMAGE_UPDATE_AUTOMATION],
  'source-watcher': [kinds.ARTIFACT_GENERATOR],
};

// The same with `flux bootstrap` and with Flux Operator.
// MakeDefaultOptions in https://github.com/fluxcd/flux2/blob/v2.9.4/pkg/manifestgen/install/options.go
export const DEFAULT_COMPONENTS = Object.keys(CONTROLLERS).slice(0, 4);
/** Those that are taken to have an account in any cluster. */
export const USUAL_COMPONENTS = Object.keys(CONTROLLERS).slice(0, 6);
export const EXTRA_COMPONENTS = Object.keys(CONTROLLERS).slice(4);

export function controllerOf(kind: GroupKind): string | undefined {
  return Object.keys(CONTROLLERS).find((name) => CONTROLLERS[name]!.some((each) => isKind(kind, each)));
}

/** The names of the layers whose objects go to another cluster, which has a Flux of its own or none. */
export function remoteLayers(layers: readonly LayerModel[]): ReadonlySet<string> {
  const remote = new Set<string>();
  // A parent comes before its children.
  for (const { name, parent = '', kustomization } of layers)
    if (remote.has(parent) || valueAt(kustomization.body, 'spec', 'kubeConfig') !== undefined) remote.add(name);
  return remote;
}

/** The objects that are applied to the cluster itself. */
export function localObjects(layers: readonly LayerModel[]): Manifest[] {
  const remote = remoteLayers(layers);
  return layers.flatMap(({ name, objects }) => (remote.has(name) ? [] : objects));
}

/** The Deployments of each controller: its own, and those of its shards, which have a suffix. */
export function controllerDeployments(objects: readonly Manifest[]): Map<string, Manifest[]> {
  const deployments = new Map<string, Manifest[]>();
  for (const object of objects) {
    if (!isKind(object.id, DEPLOYMENT)) continue;
    // Other projects have a notification-controller too.
    const image = /\bflux[\w-]*\/(?:[\w-]+\/)?([\w-]+)[:@]/.exec(imageOf(object))?.[1];
    const { name, namespace = FLUX_NAMESPACE } = object.id;
    const isFlux = namespace === FLUX_NAMESPACE || labelOf(object, 'part-of') === 'flux';
    const controller = Object.keys(CONTROLLERS).find((each) => each === image || (isFlux && name.startsWith(each)));
    if (controller !== undefined) deployments.set(controller, [...(deployments.get(controller) ?? []), object]);
  }
  return deployments;
}

const imageOf = ({ body }: Manifest): string =>
  stringAt(body, 'spec', 'template', 'spec', 'containers', 0, 'image') ?? '';
const labelOf = ({ body }: Manifest, key: string): string =>
  stringAt(body, 'metadata', 'labels', `app.kubernetes.io/${key}`) ?? '';

/** Whether nothing adds to an instance's spec, as values that cannot be read would. */
export function isWhole({ holder, isOpen }: Instance): boolean {
  return !isOpen && listAt(holder.body, 'spec', 'postRenderers').length === 0;
}

/** Whether it is the artifact in which Flux publishes its own manifests, or a mirror of that. */
export function holdsFluxRelease({ id, body }: Manifest): boolean {
  return isKind(id, kinds.OCI_REPOSITORY) && (stringAt(body, 'spec', 'url') ?? '').endsWith('/fluxcd/flux-manifests');
}

/** The Flux that an instance asks for, else the one whose manifests are among the objects or come from its artifact. */
export function installedFlux(objects: readonly Manifest[], [instance]: readonly Instance[]): FluxModel | undefined {
  if (instance) {
    const listed = listAt(instance.spec, 'components').map(scalarText);
    // Only the chart can leave the version out.
    const version = scalarText(valueAt(instance.spec, 'distribution', 'version') ?? '2.x');
    const components = listed.length > 0 ? listed : isWhole(instance) ? DEFAULT_COMPONENTS : undefined;
    return found(version, 'instance', components, instance.holder);
  }
  const deployments = controllerDeployments(objects);
  const [own] = deployments.get('kustomize-controller') ?? [];
  if (!own) {
    const source = objects.find(holdsFluxRelease);
    const tag = /^v(\d+\.\d+\.\d+)$/.exec(stringAt(source?.body, 'spec', 'ref', 'tag') ?? '')?.[1];
    return source && tag ? found(tag, 'manifests', undefined, source) : undefined;
  }
  const tag = /:v(\d+\.\d+\.\d+)/.exec(imageOf(own))?.[1] ?? '';
  const version = releaseWith(tag, /^v?([02]\.\d+\.\d+)/.exec(labelOf(own, 'version'))?.[1]);
  // Without source-controller, it is no installation but a patch or a shard for one that is elsewhere.
  return found(
    version ?? '',
    'manifests',
    deployments.has('source-controller') ? [...deployments.keys()] : undefined,
    own,
  );
}

function found(
  version: string,
  from: FluxModel['from'],
  components: readonly string[] | undefined,
  { id }: Manifest,
): FluxModel {
  const releases = version.includes('${') || version === '' ? [] : releasesOf(version);
  const known = components?.some((name) => name.includes('${')) ? undefined : components;
  // Where the version cannot be read, it could be any.
  if (releases.length === 0) return { version: '2.x', releases: releasesOf('2.x'), from, components: known };
  return { version, releases, from, components: known, found: { version, releases, holder: id } };
}

/** What the app says comes first, then what the files show. An app that describes its Flux names all extra controllers. */
export function settleFlux(declared: DeclaredFlux | undefined, installed?: FluxModel): FluxModel {
  const base = installed ?? DEFAULT_FLUX;
  if (!declared) return base;
  const { version, extraComponents = [] } = declared;
  return {
    ...base,
    ...(version !== undefined && { version, releases: releasesOf(version), from: 'app' }),
    // Flux applies the files, whatever the app says.
    components: installed?.components ?? [...DEFAULT_COMPONENTS, ...extraComponents],
  };
}
