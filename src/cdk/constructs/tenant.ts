import { Construct } from 'constructs';
import {
  GitRepository,
  Kustomization,
  OCIRepository,
  type GitRepositorySpec,
  type KustomizationSpec,
  type OCIRepositorySpec,
} from '../../../imports/flux';
import { Namespace, RoleBinding, ServiceAccount } from '../../../imports/k8s-common';
import { FluxcdkError } from '../../core/errors';
import { TENANT_LABEL } from '../../analysis/rules/convergence/tenant-without-lockdown';
import { RBAC_GROUP } from '../../core/identity';
import { merge, type Overrides } from './defaults';
import { checkProps, freeId, type Forms } from './known-props';
import { defaultsAt } from './parts';

export interface TenantProps {
  /**
   * The first also holds the tenant's source and Kustomization.
   * @default one, named by the id
   */
  readonly namespaces?: readonly string[];
  /**
   * The role that the tenant has in each of its namespaces.
   * @default 'cluster-admin'
   */
  readonly clusterRole?: string;
  /** @default the id */
  readonly serviceAccountName?: string;
  /**
   * The tenant's own repository: a Git URL or an `oci://` one, with any other fields of the source. The cluster
   * needs `lockdown`.
   * @default no source and no Kustomization
   */
  readonly source?: { readonly url: string } & Partial<GitRepositorySpec | OCIRepositorySpec>;
  /**
   * The folder in that repository.
   * @default its root
   */
  readonly path?: string;
  /**
   * The rest of the tenant's Kustomization.
   * @default the intervals and pruning of the cluster's `defaults.layer`
   */
  readonly spec?: Overrides<Omit<KustomizationSpec, 'path'>>;
}

const PROPS: Forms<TenantProps> = {
  namespaces: 'names',
  clusterRole: 'any',
  serviceAccountName: 'text',
  source: 'map',
  path: 'any',
  spec: 'map',
};

/** A team's namespaces, account and RBAC, as `flux create tenant` makes them, and the sync of its own repository. */
export class Tenant extends Construct {
  readonly namespaces: readonly Namespace[];
  /** The first of its namespaces. */
  readonly namespace: Namespace;
  /** The account in that namespace. */
  readonly serviceAccount: ServiceAccount;
  readonly source?: GitRepository | OCIRepository;
  readonly kustomization?: Kustomization;

  constructor(scope: Construct, id: string, props: TenantProps = {}) {
    super(scope, freeId('Tenant', scope, id));
    checkProps(`Tenant ${id}`, props, PROPS, { open: new.target !== Tenant });
    if (props.source)
      checkProps(`The source of tenant ${id}`, props.source, { url: 'text' }, { required: ['url'], open: true });
    const metadata = { labels: { [TENANT_LABEL]: id } };
    const { clusterRole = 'cluster-admin', serviceAccountName = id } = props;
    const homes = (props.namespaces ?? [id]).map((name) => {
      const namespace = new Namespace(this, name, { metadata });
      new RoleBinding(namespace, `${id}-reconciler`, {
        metadata,
        roleRef: { apiGroup: RBAC_GROUP, kind: 'ClusterRole', name: clusterRole },
        subjects: [
          { apiGroup: RBAC_GROUP, kind: 'User', name: `gotk:${name}:reconciler` },
          { kind: 'ServiceAccount', name: serviceAccountName, namespace: name },
        ],
      });
      return { namespace, account: new ServiceAccount(namespace, serviceAccountName, { metadata }) };
    });
    const [home] = homes;
    if (!home) throw new FluxcdkError(`Tenant ${id} needs at least one namespace.`);
    this.namespaces = homes.map(({ namespace }) => namespace);
    this.namespace = home.namespace;
    this.serviceAccount = home.account;

    if (!props.source) {
      if (props.path !== undefined || props.spec)
        throw new FluxcdkError(`Tenant ${id} has a path or a spec, but no source.`);
      return;
    }
    const defaults = defaultsAt(scope);
    const spec = merge(defaults.source, props.source);
    // With no ref, Flux would look for the branch `master`.
    this.source = props.source.url.startsWith('oci://')
      ? new OCIRepository(this.namespace, id, { metadata, spec: spec as OCIRepositorySpec })
      : new GitRepository(this.namespace, id, {
          metadata,
          spec: { ref: { branch: 'main' }, ...spec } as GitRepositorySpec,
        });

    // Not the other defaults: the platform's account or key must not reach a tenant, nor a tenant's fault its waits.
    const { interval, retryInterval, timeout, prune } = defaults.layer;
    const own = {
      sourceRef: this.source,
      path: props.path ?? './',
      serviceAccountName,
      interval,
      retryInterval,
      timeout,
      prune,
    };
    this.kustomization = new Kustomization(this.namespace, id, {
      metadata,
      spec: merge(own, props.spec) as KustomizationSpec,
    });
  }
}
