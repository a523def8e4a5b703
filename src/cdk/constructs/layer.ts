import { JsonPatch, type ApiObject, type ChartProps } from 'cdk8s';
import { Construct, DependencyGroup, type IConstruct } from 'constructs';
import * as path from 'node:path';
import { Kustomization, type KustomizationSpec } from '../../../imports/flux';
import { KUSTOMIZATION } from '../../flux/kinds';
import { FluxcdkError } from '../../core/errors';
import { FLUX_NAMESPACE } from '../../core/fleet';
import { NAMESPACE, isKind, type GroupKind, type ObjectId } from '../../core/identity';
import { placementOf } from '../resource/identify';
import type { Provided } from '../resource/provided';
import type { Ref } from '../resource/reference';
import type { ObjectMeta } from '../resource/resource';
import { addTraits } from '../resource/traits';
import { clampPath } from '../../repository/files';
import { safeName } from '../../output/file-names';
import { Applier } from './applier';
import { merge, type Overrides } from './defaults';
import { treeFolder } from './folder';
import { CHART_PROPS, checkProps, freeId, type Forms } from './known-props';
import { nearest, partOf, setPart, type ClusterPart } from './parts';

/** Any construct, or a Kustomization that is named as Flux names it. */
export type LayerDependency =
  | IConstruct
  | DependencyGroup
  | string
  | { readonly name: string; readonly namespace?: string; readonly readyExpr?: string; readonly node?: never }
  | Ref<{ readonly readyExpr?: string }>;

export type LayerSpec = Overrides<Omit<KustomizationSpec, 'path'>>;

export interface LayerProps extends ChartProps {
  /**
   * The name of its Kustomization. Flux deletes the layer's objects when it changes, so commit `retain(layer)` first.
   * @default its id
   */
  readonly name?: string;
  /**
   * Another source, whose files Flux applies. Synth writes only the Kustomization, and the layer holds no objects.
   * @default none: the layer holds objects, and Flux reads them from the cluster's source
   */
  readonly source?: KustomizationSpec['sourceRef'];
  /**
   * The APIs that the files of `source` install. Layers that use them wait for this one.
   * @default none
   */
  readonly provides?: readonly Provided[];
  /**
   * Its folder, below the app's root or in its `source`.
   * @default 'layers/<cluster>/<name>', or the root of `source`
   */
  readonly path?: string;
  /**
   * What has to be ready first, beyond what synth can see for itself.
   * @default only what is inferred
   */
  readonly dependsOn?: readonly LayerDependency[];
  /**
   * No wait for these layers is inferred, so that one that is broken cannot hold this one up. On a fresh cluster this
   * layer then retries until what it needs is there. It holds for the layers inside either, too.
   * @default none
   */
  readonly neverWaitsFor?: readonly Layer[];
  /**
   * One `manifests.yaml`, or a file for each object.
   * @default 'single'
   */
  readonly files?: 'single' | 'per-object';
  /**
   * More entries for its folder's `kustomization.yaml`: remote bases, or files and folders that you keep there.
   * Synth does not read them.
   * @default none
   */
  readonly resources?: readonly string[];
  /**
   * That of its Kustomization, for a Flux that does not serve the newest.
   * @default 'kustomize.toolkit.fluxcd.io/v1'
   */
  readonly apiVersion?: `kustomize.toolkit.fluxcd.io/${string}`;
  /**
   * The metadata of its Kustomization.
   * @default in the namespace flux-system
   */
  readonly metadata?: ObjectMeta;
  /**
   * The rest of its Kustomization.
   * @default the cluster's `defaults.layer` and its source
   * @see https://fluxcd.io/flux/components/kustomize/kustomizations/
   */
  readonly spec?: LayerSpec;
}

const PROPS: Forms<LayerProps> = {
  ...CHART_PROPS,
  name: 'text',
  source: 'any',
  provides: 'list',
  path: 'text',
  dependsOn: 'list',
  neverWaitsFor: 'list',
  files: 'text',
  resources: 'names',
  apiVersion: 'text',
  metadata: 'map',
  spec: 'map',
};

/** One folder and the Flux Kustomization that applies it. A layer made in another is applied by that one. */
export class Layer extends Applier {
  /** The layer that a construct is in. */
  static override of(construct: IConstruct): Layer {
    const found = nearest(construct, 'layer');
    if (!found) throw new FluxcdkError(`${construct.node.path} is not inside a Layer.`);
    return found.construct as Layer;
  }

  /** With `kind`, this lets a layer stand wherever a reference to a Kustomization is taken. */
  readonly group = KUSTOMIZATION.group;
  readonly kind = KUSTOMIZATION.kind;
  readonly name: string;
  /** Its folder, below the app's root or in its `source`. */
  readonly path: string;
  /** It lives beside the layer, in the parent's folder. */
  readonly kustomization: Kustomization;

  constructor(scope: Construct, id: string, props: LayerProps = {}) {
    freeId('Layer', scope, id);
    const cluster = nearest(scope, 'cluster');
    if (!cluster)
      throw new FluxcdkError(`Layer ${id} has to be inside a Cluster: new Layer(new Cluster(app, 'name'), …).`);
    const otherwise = 'The fields of its Kustomization go in `spec`.';
    checkProps(`Layer ${id}`, props, PROPS, { open: new.target !== Layer, otherwise });
    checkProps(`The spec of layer ${id}`, props.spec, { dependsOn: 'list' }, { open: true });
    if (props.files && props.files !== 'single' && props.files !== 'per-object') {
      throw new FluxcdkError(`The \`files\` of layer ${id} are 'single' or 'per-object'.`);
    }
    if (props.spec && 'path' in props.spec) throw new FluxcdkError(`Give layer ${id} a \`path\`, not a \`spec.path\`.`);
    checkSource(id, props);
    const { source, provides, neverWaitsFor = [] } = props;
    for (const other of neverWaitsFor) {
      const subject = `The neverWaitsFor of layer ${id}`;
      if (!Construct.isConstruct(other) || partOf(other)?.is !== 'layer')
        throw new FluxcdkError(`${subject} takes only Layers, not their names or what is in them.`);
      if (nearest(other, 'cluster')?.construct !== cluster.construct)
        throw new FluxcdkError(`${subject} holds ${other.node.path}, which is in another cluster.`);
      if (scope.node.scopes.includes(other))
        throw new FluxcdkError(`${subject} holds layer ${other.name}, which applies it and so has to come first.`);
    }
    super(scope, id, props);

    this.name = props.name ?? props.metadata?.name ?? id;
    const namespace = props.metadata?.namespace ?? FLUX_NAMESPACE;
    const own = cluster.part.isOperated ? cluster.part.source : { name: FLUX_NAMESPACE, namespace: FLUX_NAMESPACE };
    if (this.name === own.name && namespace === own.namespace) {
      throw new FluxcdkError(`A layer called ${own.name} would replace Flux's own Kustomization, and so prune Flux.`);
    }
    const folder = namespace === FLUX_NAMESPACE ? safeName(this.name) : safeName(namespace, this.name);
    this.path = source
      ? clampPath(props.path ?? '') || '.'
      : treeFolder(props.path ?? `${cluster.part.layersPath}/${folder}`, `The path of layer ${id}`);

    const dependsOn = [...(props.spec?.dependsOn ?? []), ...this.sortDependencies(props.dependsOn ?? [])];
    // The `targetNamespace` of a parent moves this Kustomization away from its source.
    const moved = placementOf(this)?.rename?.({ ...KUSTOMIZATION, namespace, name: this.name }).namespace;
    const spec = specOf(
      source ? { ...cluster.part, pathPrefix: '.' } : cluster.part,
      this.path,
      { ...props.spec, dependsOn: dependsOn.length > 0 ? dependsOn : undefined },
      [namespace, moved ?? namespace].every((each) => each === cluster.part.source.namespace),
    );
    this.kustomization = new Kustomization(scope, id, {
      metadata: { ...props.metadata, name: this.name, namespace },
      spec: source ? { ...spec, sourceRef: source } : spec,
    });
    if (provides) addTraits(this.kustomization, { provides });
    if (props.apiVersion) this.kustomization.addJsonPatch(JsonPatch.replace('/apiVersion', props.apiVersion));
    this.node.defaultChild = this.kustomization;
    addTraits(this, { cluster: cluster.construct, rename: renamerOf(spec) });
    const { files = 'single', resources = [] } = props;
    setPart(this, {
      is: 'layer',
      path: source ? undefined : this.path,
      files,
      resources,
      kustomization: this.kustomization,
      neverWaitsFor,
    });
  }

  /** Gives the dependencies that Flux can express. Any other construct is left for synth to find the layer of. */
  private sortDependencies(dependencies: readonly LayerDependency[]): NonNullable<KustomizationSpec['dependsOn']> {
    return dependencies.flatMap((dependency) => {
      if (typeof dependency === 'string') return [{ name: dependency }];
      if (!dependency) throw new FluxcdkError(`The dependsOn of layer ${this.name} holds ${String(dependency)}.`);
      const isOther = Construct.isConstruct(dependency) && !isKind(dependency as IConstruct & GroupKind, KUSTOMIZATION);
      if (!isOther && !(dependency instanceof DependencyGroup)) return [dependency as Layer];
      this.node.addDependency(dependency);
      return [];
    });
  }
}

function checkSource(id: string, props: LayerProps): void {
  if (props.source === undefined) {
    if (props.provides) throw new FluxcdkError(`Layer ${id} has no \`source\`, so its objects show what it provides.`);
    return;
  }
  if (typeof props.source !== 'object' || !props.source)
    throw new FluxcdkError(`The source of layer ${id} is a construct, such as a GitRepository, or { kind, name }.`);
  const instead = {
    namespace: 'Set spec.targetNamespace.',
    labels: 'Set spec.commonMetadata.',
    files: 'Synth writes none for it.',
    resources: 'Synth writes no kustomization.yaml for it.',
  } as const;
  for (const prop of Object.keys(instead) as (keyof typeof instead)[]) {
    if (props[prop])
      throw new FluxcdkError(`Layer ${id} has a \`source\`, so it takes no \`${prop}\`. ${instead[prop]}`);
  }
  if (props.spec?.sourceRef) throw new FluxcdkError(`Give layer ${id} a \`source\` or a \`spec.sourceRef\`, not both.`);
}

function specOf(cluster: ClusterPart, folder: string, given: LayerSpec, isBesideSource: boolean): KustomizationSpec {
  const { source, defaults, pathPrefix } = cluster;
  const sourceRef = {
    kind: source.kind,
    name: source.name,
    namespace: isBesideSource ? undefined : source.namespace,
  };
  const inSource = path.posix.join(pathPrefix, folder);
  // Flux ignores health checks under `wait`, so the default gives way to them.
  const wait = given.healthChecks?.length ? undefined : defaults.layer.wait;
  const base = {
    dependsOn: undefined,
    sourceRef,
    path: inSource === '.' ? './' : `./${inSource}`,
    ...defaults.layer,
    wait,
  };
  return merge(base, given) as KustomizationSpec;
}

/** References to the layer's objects have to use the names that Flux gives them. */
function renamerOf(spec: KustomizationSpec): ((id: ObjectId) => ObjectId) | undefined {
  const { targetNamespace: target, namePrefix = '', nameSuffix = '' } = spec;
  if (!target && !namePrefix && !nameSuffix) return undefined;
  const construct = typeof target === 'object' && 'referenceTo' in target ? target.referenceTo : target;
  const namespace = typeof construct === 'object' ? (construct as ApiObject).name : construct;
  return (id) =>
    isKind(id, NAMESPACE)
      ? { ...id, name: namespace || id.name }
      : { ...id, namespace: namespace || id.namespace, name: namePrefix + id.name + nameSuffix };
}
