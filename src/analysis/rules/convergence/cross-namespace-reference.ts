import { flagsFor } from '../../../flux/flags';
import { controllerOf } from '../../../flux/installation';
import { referencesOf } from '../../../flux/references';
import { formatId } from '../../../core/identity';
import { isUnknown } from '../../../core/manifest';
import { isFluxKind } from '../../facts/kinds';
import { LOCAL_CLUSTER } from '../../facts/provider-index';
import { error, type Rule } from '../rule';
import { ungrantedReferences } from './reference-grants';

// `--no-cross-namespace-refs`, as in getSource in https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/internal/controller/kustomization_controller.go
export const crossNamespaceReference: Rule = {
  id: 'cross-namespace-reference',
  summary: 'An object refers to another namespace, against a lockdown or without a ReferenceGrant.',
  inCharts: true,
  *check(cluster, { simulation }) {
    yield* ungrantedReferences(cluster);
    for (const { objects, targetCluster } of simulation.timeline.index.layers) {
      for (const object of targetCluster === LOCAL_CLUSTER ? objects : []) {
        if (!isFluxKind(object.id) || !flagsFor(cluster, object.id).noCrossNamespaceRefs) continue;
        const { namespace } = object.id;
        for (const { field, target, reference } of namespace === undefined ? [] : referencesOf(object)) {
          if (reference.namespace !== 'lock' || target.namespace === namespace) continue;
          if (isUnknown(object, [...field, 'namespace']) || isUnknown(object, ['metadata', 'namespace'])) continue;
          const message = `It refers to ${formatId(target)}, and this cluster's lockdown makes ${controllerOf(object.id)} refuse references to other namespaces.`;
          yield error(object, message, { field, hint: `Put a ${target.kind} into the namespace ${namespace}.` });
        }
      }
    }
  },
};
