import * as path from 'node:path';
import type { Construct } from 'constructs';
import { FluxcdkError } from '../../core/errors';
import { DEFAULT_COMPONENTS } from '../../flux/installation';
import { FLUX_INSTANCE, KUSTOMIZATION } from '../../flux/kinds';
import { DEFAULT_FLUX } from '../../flux/releases';
import { GenericResource } from './generic-resource';
import { checkProps, type Forms } from './known-props';
import { retain, waive } from './markings';
import type { ClusterPart } from './parts';

/** The spec of a FluxInstance, without what the Cluster says itself. See https://fluxoperator.dev/docs/crd/fluxinstance/ */
export interface OperatorProps {
  /** Where Flux finds the repository. Its kind, name and path are the Cluster's `source` and `path`. */
  readonly sync: {
    readonly url: string;
    /** A whole Git ref such as `refs/heads/main`, an artifact's tag, or a bucket's name. */
    readonly ref: string;
    /** @default no credentials */
    readonly pullSecret?: string;
    /** @default 'generic' */
    readonly provider?: 'generic' | 'aws' | 'azure' | 'gcp' | 'github';
    /** @default '1m' */
    readonly interval?: string;
  };
  /**
   * Its version is `flux.version`.
   * @default the images of ghcr.io/fluxcd
   */
  readonly distribution?: {
    readonly registry?: string;
    readonly variant?: string;
    readonly artifact?: string;
    readonly imagePullSecret?: string;
    readonly artifactPullSecret?: string;
  };
  /**
   * `multitenant` is the Cluster's `lockdown`.
   * @default the operator's defaults
   */
  readonly cluster?: {
    readonly type?: 'kubernetes' | 'openshift' | 'aws' | 'azure' | 'gcp';
    readonly size?: 'small' | 'medium' | 'large';
    readonly domain?: string;
    readonly networkPolicy?: boolean;
    readonly objectLevelWorkloadIdentity?: boolean;
    readonly multitenantWorkloadIdentity?: boolean;
    readonly tenantDefaultServiceAccount?: string;
    readonly tenantDefaultDecryptionServiceAccount?: string;
    readonly tenantDefaultKubeConfigServiceAccount?: string;
  };
  /**
   * Patches for the controllers and the sync objects.
   * @default only the one for the Cluster's `sync`
   */
  readonly kustomize?: {
    readonly patches?: readonly {
      readonly patch: string;
      readonly target?: {
        readonly [
          key in 'group' | 'version' | 'kind' | 'namespace' | 'name' | 'labelSelector' | 'annotationSelector'
        ]?: string;
      };
    }[];
  };
  /** @default none */
  readonly commonMetadata?: {
    readonly labels?: { readonly [key: string]: string };
    readonly annotations?: { readonly [key: string]: string };
  };
  /** @default one set of controllers */
  readonly sharding?: {
    readonly shards: readonly string[];
    readonly key?: string;
    readonly storage?: 'ephemeral' | 'persistent';
  };
  /** @default artifacts are kept on the Pod's own disk */
  readonly storage?: { readonly class: string; readonly size: string };
  /** @default true */
  readonly wait?: boolean;
  /** @default true */
  readonly migrateResources?: boolean;
}

type Part<Key extends keyof OperatorProps> = Forms<NonNullable<OperatorProps[Key]>>;

const SYNC: Part<'sync'> = { url: 'text', ref: 'text', pullSecret: 'text', provider: 'text', interval: 'text' };
const DISTRIBUTION: Part<'distribution'> = {
  registry: 'text',
  variant: 'text',
  artifact: 'text',
  imagePullSecret: 'text',
  artifactPullSecret: 'text',
};
const CLUSTER: Part<'cluster'> = {
  type: 'text',
  size: 'text',
  domain: 'text',
  networkPolicy: 'flag',
  objectLevelWorkloadIdentity: 'flag',
  multitenantWorkloadIdentity: 'flag',
  tenantDefaultServiceAccount: 'text',
  tenantDefaultDecryptionServiceAccount: 'text',
  tenantDefaultKubeConfigServiceAccount: 'text',
};
const PROPS: Forms<OperatorProps> = {
  sync: 'map',
  distribution: 'map',
  cluster: 'map',
  kustomize: 'map',
  commonMetadata: 'map',
  sharding: 'map',
  storage: 'map',
  wait: 'flag',
  migrateResources: 'flag',
};

function check(operator: OperatorProps, cluster: string): void {
  const owner = (part = ''): string => `The flux.operator${part} of cluster ${cluster}`;
  const from = (prop: string) => ({ otherwise: `Its ${prop}.` });
  checkProps(owner(), operator, PROPS, {
    required: ['sync'],
    ...from('components follow from `flux.extraComponents`'),
  });
  checkProps(owner('.sync'), operator.sync, SYNC, {
    required: ['url', 'ref'],
    ...from("kind, name and path follow from the Cluster's `source` and `path`"),
  });
  checkProps(owner('.distribution'), operator.distribution, DISTRIBUTION, from('version is `flux.version`'));
  checkProps(owner('.cluster'), operator.cluster, CLUSTER, from("multitenant is the Cluster's `lockdown`"));
  checkProps(owner('.kustomize'), operator.kustomize, { patches: 'list' });
  checkProps(owner('.commonMetadata'), operator.commonMetadata, { labels: 'map', annotations: 'map' });
  const { sharding, storage } = operator;
  if (sharding)
    checkProps(
      owner('.sharding'),
      sharding,
      { shards: 'names', key: 'text', storage: 'text' },
      { required: ['shards'] },
    );
  if (storage) checkProps(owner('.storage'), storage, { class: 'text', size: 'text' }, { required: ['class', 'size'] });
}

/** @internal Adds the FluxInstance to a cluster's entry. */
export function addInstance(scope: Construct, cluster: ClusterPart, operator: OperatorProps): void {
  check(operator, cluster.name);
  const { kind, name, namespace } = cluster.source;
  if (kind === 'ExternalArtifact')
    throw new FluxcdkError(`Cluster ${cluster.name}: Flux Operator cannot sync from an ExternalArtifact.`);

  const { version = DEFAULT_FLUX.version, extraComponents = [] } = cluster.flux ?? {};
  const settings = Object.entries(cluster.sync ?? {}).map(([key, value]) => ({
    op: 'add',
    path: `/spec/${key}`,
    value: key === 'decryption' ? { provider: 'sops', ...(value as object) } : value,
  }));
  const ofSync = { target: { kind: KUSTOMIZATION.kind }, patch: JSON.stringify(settings) };
  const patches = [...(settings.length > 0 ? [ofSync] : []), ...(operator.kustomize?.patches ?? [])];
  const instance = new GenericResource(scope, 'flux', {
    apiVersion: `${FLUX_INSTANCE.group}/v1`,
    kind: FLUX_INSTANCE.kind,
    metadata: { namespace },
    spec: {
      ...operator,
      distribution: {
        ...operator.distribution,
        registry: operator.distribution?.registry ?? 'ghcr.io/fluxcd',
        version: version.replace(/^v?(\d+\.\d+)$/, '$1.x'),
      },
      components: [...new Set([...DEFAULT_COMPONENTS, ...extraComponents])],
      cluster: { ...operator.cluster, multitenant: cluster.lockdown },
      // Once it is set, the API server refuses another name. Left out, a new one would prune the cluster.
      sync: { ...operator.sync, kind, name, path: path.posix.join(cluster.pathPrefix, cluster.path) },
      kustomize: patches.length > 0 ? { patches } : undefined,
    },
  });
  // Deleting it uninstalls Flux.
  retain(instance);
  waive(instance, 'unknown-kind', "The Cluster's props are checked in place of the operator's CRD.");
}
