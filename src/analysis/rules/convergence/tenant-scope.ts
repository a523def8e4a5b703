import { HELM_RELEASE, KUSTOMIZATION } from '../../../flux/kinds';
import { NAMESPACE, formatId, isKind } from '../../../core/identity';
import { stringAt } from '../../../core/json';
import { isUnknown, type Manifest } from '../../../core/manifest';
import { isClusterScoped } from '../../facts/kinds';
import { LOCAL_CLUSTER, targetClusterOf } from '../../facts/provider-index';
import { grantsAccess, serviceAccountOf } from '../../facts/service-accounts';
import { error, warning, type Problem, type Rule } from '../rule';

export const tenantScope: Rule = {
  id: 'tenant-scope',
  summary: 'A layer or a release reaches beyond the namespaces in which its account has rights.',
  *check(cluster, { catalog, simulation }) {
    const { timeline } = simulation;
    const { index } = timeline;

    /** Checks objects against the bindings of the ServiceAccount that `actor` impersonates, if all are known. */
    const checkerFor = (actor: Manifest) => {
      // In a repository, further bindings may come from elsewhere.
      const report = actor.declared || cluster.lockdown ? error : warning;
      const account = serviceAccountOf(actor);
      if (!account || index.preexists({ object: actor, purpose: 'roleBinding', target: account })) return undefined;
      const bindings = index.bindingsOf(account, LOCAL_CLUSTER).map((provider) => provider.object);
      if (bindings.length === 0 || bindings.some((each) => isUnknown(each, ['metadata', 'namespace'])))
        return undefined;
      return (object: Manifest, field: string[], namespace?: string): Problem[] => {
        if (grantsAccess(bindings, namespace) || isUnknown(object, field)) return [];
        const who = `It is applied as ${formatId(account)}, which has`;
        if (namespace === undefined || isKind(object.id, NAMESPACE)) {
          const hint = "Move it to one of the platform's layers, or give the account a ClusterRoleBinding.";
          return [report(object, `${who} no rights to cluster-scoped objects.`, { hint })];
        }
        const hint = `Bind the account to a role in ${namespace}, or stay in its own namespaces.`;
        return [report(object, `${who} no rights in the namespace ${namespace}.`, { field, hint })];
      };
    };

    for (const layer of index.layers) {
      if (layer.targetCluster !== LOCAL_CLUSTER) continue;
      const checkAccess = layer.parent && checkerFor(layer.kustomization);
      for (const object of layer.objects) {
        const { id } = object;
        // To RBAC, a Namespace lies inside itself.
        if (checkAccess && isKind(id, NAMESPACE)) yield* checkAccess(object, ['metadata', 'name'], id.name);
        else if (checkAccess && isClusterScoped(id, catalog)) yield* checkAccess(object, ['kind']);
        else if (checkAccess && id.namespace !== undefined)
          yield* checkAccess(object, ['metadata', 'namespace'], id.namespace);

        const isUnread =
          isKind(id, HELM_RELEASE) ||
          (isKind(id, KUSTOMIZATION) && !timeline.layerOf({ object, layer })?.objects.length);
        if (!isUnread || targetClusterOf(object, LOCAL_CLUSTER) !== LOCAL_CLUSTER) continue;
        const target = stringAt(object.body, 'spec', 'targetNamespace');
        if (target !== undefined) yield* checkerFor(object)?.(object, ['spec', 'targetNamespace'], target) ?? [];
      }
    }
  },
};
