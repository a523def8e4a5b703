import { hasPolicy, isSkipped } from '../../../flux/stages';
import type { ClusterModel } from '../../../core/fleet';
import { parseApiVersion } from '../../../core/identity';
import { isWithin, stringAt, valueAt, scalarText } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { ignoredFields } from '../../facts/ignored-fields';
import { warning, type Rule } from '../rule';

const HPA = { group: 'autoscaling', kind: 'HorizontalPodAutoscaler' };
// Its target is an apps/v1 Deployment by default: ScaleTarget in https://github.com/kedacore/keda/blob/v2.20.2/apis/keda/v1alpha1/scaledobject_types.go
const SCALED_OBJECT = { group: 'keda.sh', kind: 'ScaledObject' };

const AUTOSCALERS = [
  { kind: HPA, limits: ['minReplicas', 'maxReplicas'], defaults: [1] },
  { kind: SCALED_OBJECT, limits: ['minReplicaCount', 'maxReplicaCount'], defaults: [0, 100] },
];

/** Whether Flux leaves the field alone once the object exists. `spec.ignore` came with Flux 2.9. */
function isLeftAlone(workload: Manifest, { layers }: ClusterModel): boolean {
  const { kustomization } = layers.find(({ name }) => name === workload.layer) ?? {};
  const isIgnored = ignoredFields(workload, kustomization).some((steps) => isWithin(['spec', 'replicas'], steps));
  return isIgnored || isSkipped(workload) || hasPolicy(workload, 'ssa', 'ifnotpresent');
}

export const autoscaledReplicas: Rule = {
  id: 'autoscaled-replicas',
  summary: 'A workload has both `replicas` and an autoscaler, so Flux keeps undoing the scaling.',
  *check(cluster) {
    for (const { kind, limits, defaults } of AUTOSCALERS) {
      for (const autoscaler of cluster.objects.ofKind(kind)) {
        const { id, key, body } = autoscaler;
        const target = valueAt(body, 'spec', 'scaleTargetRef');
        const workload = cluster.objects.get({
          group: parseApiVersion(stringAt(target, 'apiVersion') ?? 'apps/v1').group,
          kind: stringAt(target, 'kind') ?? 'Deployment',
          namespace: id.namespace,
          name: stringAt(target, 'name') ?? '',
        });
        const field = ['spec', 'replicas'];
        const replicas = valueAt(workload?.body, ...field) ?? undefined;
        if (!workload || replicas === undefined || isSkipped(autoscaler) || isLeftAlone(workload, cluster)) continue;
        // An HPA leaves a workload at zero alone, which is the way to pause it.
        if (kind === HPA && replicas === 0) continue;
        const paused = (name: string) => stringAt(body, 'metadata', 'annotations', `autoscaling.keda.sh/${name}`);
        if (paused('paused') === 'true' || paused('paused-replicas') === scalarText(replicas)) continue;
        if (limits.every((limit, index) => (valueAt(body, 'spec', limit) ?? defaults[index]) === replicas)) continue;
        yield warning(workload, `${key} scales it, and Flux sets its replicas back at every interval.`, {
          field,
          hint: 'Leave spec.replicas out. As the field goes, the workload may drop to one Pod until it is scaled again.',
        });
      }
    }
  },
};
