import { HELM_RELEASE, KUSTOMIZATION } from '../../../flux/kinds';
import { flagsFor } from '../../../flux/flags';
import { FLUX_NAMESPACE } from '../../../core/fleet';
import { isKind } from '../../../core/identity';
import { LOCAL_CLUSTER, targetClusterOf } from '../../facts/provider-index';
import { serviceAccountOf } from '../../facts/service-accounts';
import { error, type Rule } from '../rule';

// `--default-service-account`: setImpersonationConfig in https://github.com/fluxcd/pkg/blob/runtime/v0.100.4/runtime/client/impersonator.go
export const missingServiceAccount: Rule = {
  id: 'missing-service-account',
  summary: 'Under lockdown, a Kustomization or a HelmRelease names no account, and so may do nothing.',
  *check(cluster, { simulation }) {
    if ([KUSTOMIZATION, HELM_RELEASE].every((kind) => !flagsFor(cluster, kind).defaultServiceAccount)) return;
    const { index } = simulation.timeline;
    for (const { objects, targetCluster } of index.layers) {
      for (const object of objects) {
        const { id, key } = object;
        const controller = isKind(id, KUSTOMIZATION) ? 'kustomize' : isKind(id, HELM_RELEASE) ? 'helm' : undefined;
        if (!controller || serviceAccountOf(object) || targetClusterOf(object, targetCluster) !== LOCAL_CLUSTER)
          continue;
        const target = serviceAccountOf(object, flagsFor(cluster, id).defaultServiceAccount);
        if (!target || key === cluster.layers[0]?.kustomization.key) continue;
        if (index.preexists({ object, purpose: 'roleBinding', target })) continue;
        if (index.bindingsOf(target, LOCAL_CLUSTER).length > 0) continue;
        const message = `Under lockdown it acts as its namespace's ${target.name} account, which has no rights. It inherits no account from its layer.`;
        const account =
          id.namespace === FLUX_NAMESPACE ? `${controller}-controller` : 'an account in its own namespace';
        const forAll = ` The Cluster's defaults.${controller === 'helm' ? 'release' : 'layer'} sets it for all at once.`;
        yield error(object, message, {
          field: ['spec', 'serviceAccountName'],
          hint: `Set serviceAccountName to ${account}.${object.declared ? forAll : ''}`,
        });
      }
    }
  },
};
