import { KUSTOMIZATION } from '../../../flux/kinds';
import type { ClusterModel } from '../../../core/fleet';
import { stringAt } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { sourceIdOf } from '../../../repository/sources';
import { error, type Problem, type Rule } from '../rule';

/** `flux create tenant` and `Tenant` put it on all that they make. */
export const TENANT_LABEL = 'toolkit.fluxcd.io/tenant';

const tenantOf = (object?: Manifest): string | undefined => stringAt(object?.body, 'metadata', 'labels', TENANT_LABEL);

/** An error for each tenant that has a source, given why Flux is not locked down. */
export function tenantProblems({ objects }: ClusterModel, why: string): Problem[] {
  return objects.ofKind(KUSTOMIZATION).flatMap((sync) => {
    const tenant = tenantOf(sync);
    if (tenant === undefined || tenantOf(objects.get(sourceIdOf(sync))) !== tenant) return [];
    const message = `${why}, so tenant ${tenant} can make itself cluster admin: a Kustomization or a HelmRelease in its repository that names no account acts as the controller.`;
    const hint =
      "Add the patch from the manual's page on tenants to flux-system/kustomization.yaml. The cluster needs lockdown: true as well.";
    return error(sync, message, { hint });
  });
}

// https://fluxcd.io/flux/installation/configuration/multitenancy/
export const tenantWithoutLockdown: Rule = {
  id: 'tenant-without-lockdown',
  summary: "A tenant's own repository is synced on a cluster where it could act as a cluster admin.",
  // A hand-written repository need not show how its Flux was installed.
  check: (cluster) =>
    cluster.lockdown ? [] : tenantProblems(cluster, 'Flux is not locked down').filter(({ object }) => object.declared),
};
