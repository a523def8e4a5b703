import type { ChartProps } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { GIT_REPOSITORY } from '../../flux/kinds';
import { FluxcdkError } from '../../core/errors';
import { FLUX_NAMESPACE } from '../../core/fleet';
import type { JsonObject } from '../../core/json';
import { watchConstruction } from '../resource/construction';
import { addTraits } from '../resource/traits';
import { Applier } from './applier';
import { clusterFolder } from './cluster-folder';
import { withDefaults, type Defaults } from './defaults';
import { existingOf, type ExistingProps } from './existing';
import { treeFolder } from './folder';
import { CHART_PROPS, checkProps, freeId, type Forms } from './known-props';
import { addInstance } from './operator';
import { defaultsAt, nearest, setPart, type ClusterPart } from './parts';
import { declaredFlux, declaredKubernetes, type ClusterFlux } from './platform';

export interface ClusterSource {
  readonly kind: 'GitRepository' | 'OCIRepository' | 'Bucket' | 'ExternalArtifact';
  readonly name: string;
  /** @default 'flux-system' */
  readonly namespace?: string;
}

export interface Decryption {
  readonly provider?: 'sops';
  /**
   * The Secret with the key. Unless the app makes it, it is taken to be in the cluster already.
   * @default the controller's own identity or key
   */
  readonly secretRef?: { readonly name: string };
  readonly serviceAccountName?: string;
}

/** What you have added to the Kustomization that syncs a cluster's entry. */
export interface SyncSettings {
  readonly decryption?: Decryption;
  readonly postBuild?: {
    readonly substitute?: { readonly [name: string]: string };
    readonly substituteFrom?: readonly {
      readonly kind: 'ConfigMap' | 'Secret';
      readonly name: string;
      readonly optional?: boolean;
    }[];
  };
}

export interface ClusterProps extends ChartProps {
  /**
   * The Kubernetes that it runs, such as `1.35`. An API that this one does not serve is an error.
   * @default '1.34'
   */
  readonly kubernetes?: string;
  /**
   * The Flux that it runs.
   * @default what the entry's `gotk-components.yaml` or FluxInstance shows, else 2.8 with every controller
   */
  readonly flux?: ClusterFlux;
  /**
   * Its entry: the folder given to `flux bootstrap --path`, below the app's root.
   * @default 'clusters/<id>'
   */
  readonly path?: string;
  /**
   * The folder that holds its layers' folders.
   * @default 'layers/<id>'
   */
  readonly layersPath?: string;
  /**
   * The source that Flux reads the layers from. Unless the app makes it, it is taken to be in the cluster already.
   * @default the GitRepository that `flux bootstrap` makes
   */
  readonly source?: ClusterSource;
  /**
   * Where the app's root lies in that source. Each `spec.path` starts with it.
   * @default the way from git's top level to the app's root
   */
  readonly pathPrefix?: string;
  /** @default the app's */
  readonly defaults?: Defaults;
  /**
   * Given to each layer that holds a SopsFile.
   * @default none: ciphertext is an error
   */
  readonly decryption?: Decryption;
  /**
   * Tells the checks how Flux applies the entry folder itself. Synth does not write that Kustomization, but
   * with `flux.operator` it writes a patch for it.
   * @default as `flux bootstrap` leaves it: no decryption and no variables
   */
  readonly sync?: SyncSettings;
  /**
   * Says that Flux runs with its multi-tenancy lockdown, so that what it would refuse is an error. A `Tenant` with a
   * source needs it.
   * @default false
   */
  readonly lockdown?: boolean;
  /** @default only what Kubernetes and `flux bootstrap` make */
  readonly existing?: ExistingProps;
  /**
   * Committed layers that are meant to go. Flux deletes their objects.
   * @default none: a committed layer that leaves the app is an error
   */
  readonly removed?: readonly string[];
}

const PROPS: Forms<ClusterProps> = {
  ...CHART_PROPS,
  kubernetes: 'text',
  flux: 'map',
  path: 'text',
  layersPath: 'text',
  source: 'map',
  pathPrefix: 'text',
  defaults: 'map',
  decryption: 'map',
  sync: 'map',
  lockdown: 'flag',
  existing: 'map',
  removed: 'names',
};
const SOURCE: Forms<ClusterSource> = { kind: 'text', name: 'text', namespace: 'text' };
const DECRYPTION: Forms<Decryption> = { provider: 'text', secretRef: 'map', serviceAccountName: 'text' };

/** One Kubernetes cluster that Flux runs. It holds Layers, and objects that Flux applies before any of them. */
export class Cluster extends Applier {
  /** The cluster that a construct is in. */
  static override of(construct: IConstruct): Cluster {
    const found = nearest(construct, 'cluster');
    if (!found) throw new FluxcdkError(`${construct.node.path} is not inside a Cluster.`);
    return found.construct as Cluster;
  }

  readonly name: string;
  /** Its entry folder, below the app's root. */
  readonly path: string;

  constructor(scope: Construct, id: string, props: ClusterProps = {}) {
    freeId('Cluster', scope, id);
    if (nearest(scope, 'cluster'))
      throw new FluxcdkError(`Cluster ${id} is inside another Cluster. Make it in the app.`);
    checkProps(`Cluster ${id}`, props, PROPS, { open: new.target !== Cluster });
    if (props.source) checkProps(`The source of cluster ${id}`, props.source, SOURCE, { required: ['kind', 'name'] });
    checkProps(`The decryption of cluster ${id}`, props.decryption, DECRYPTION);
    checkProps(`The sync of cluster ${id}`, props.sync, { decryption: 'map', postBuild: 'map' });
    super(scope, id, props);
    watchConstruction();
    this.name = id;
    this.path = treeFolder(props.path ?? clusterFolder(scope, 'clusters', id), `The path of cluster ${id}`);

    const { kind, name, namespace = FLUX_NAMESPACE } = props.source ?? { ...GIT_REPOSITORY, name: FLUX_NAMESPACE };
    const prefix = props.pathPrefix ?? nearest(scope, 'app')?.part.pathPrefix ?? '.';
    addTraits(this, { cluster: this });
    const part: ClusterPart = {
      is: 'cluster',
      name: id,
      path: this.path,
      layersPath: treeFolder(props.layersPath ?? clusterFolder(scope, 'layers', id), `The layersPath of cluster ${id}`),
      pathPrefix: treeFolder(prefix, `The pathPrefix of cluster ${id}`),
      source: { group: GIT_REPOSITORY.group, kind, namespace, name },
      defaults: withDefaults(defaultsAt(scope), props.defaults),
      decryption: props.decryption,
      sync: props.sync && (JSON.parse(JSON.stringify(props.sync)) as JsonObject),
      lockdown: props.lockdown ?? false,
      isOperated: props.flux?.operator !== undefined,
      kubernetes: declaredKubernetes(id, props.kubernetes),
      flux: declaredFlux(id, props.flux),
      existing: existingOf(props.existing),
      removed: props.removed ?? [],
    };
    setPart(this, part);
    if (props.flux?.operator) addInstance(this, part, props.flux.operator);
  }
}
