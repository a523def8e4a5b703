import { KUSTOMIZATION } from '../../flux/kinds';
import { stringAt } from '../../model/json';
import type { Manifest } from '../../model/manifest';
import { sourceIdOf } from '../../repo/sources';
import { error, type Rule } from '../rule';

/** `flux create tenant` and `Tenant` put it on all that they make. */
export const TENANT_LABEL = 'toolkit.fluxcd.io/tenant';

const tenantOf = (object?: Manifest): string | undefined => stringAt(object?.body, 'metadata', 'labels', TENANT_LABEL);

// https://fluxcd.io/flux/installation/configuration/multitenancy/
export const tenantWithoutLockdown: Rule = {
  id: 'tenant-without-lockdown',
  summary: "A tenant's own repository is synced on a cluster where it could act as a cluster admin.",
  *check({ objects, lockdown, from }) {
    // A hand-written repository need not show how its Flux was installed.
    if (lockdown || from !== 'app') return;
    for (const sync of objects.ofKind(KUSTOMIZATION)) {
      const tenant = tenantOf(sync);
      if (tenant === undefined || tenantOf(objects.get(sourceIdOf(sync))) !== tenant) continue;
      yield error(
        sync,
        `Flux is not locked down, so tenant ${tenant} can make itself cluster admin: a Kustomization or a HelmRelease in its repository that names no account acts as the controller.`,
        {
          hint: 'Add the patch of docs/tenants.md to flux-system/kustomization.yaml, and set lockdown: true on the cluster.',
        },
      );
    }
  },
};
