import { SERVICE, isKind } from '../../../core/identity';
import type { ClusterModel } from '../../../core/fleet';
import { listAt, scalarText, stringAt, valueAt } from '../../../core/json';
import { isUnknown } from '../../../core/manifest';
import { GATEWAY, referenceFields } from '../../../flux/reference-fields';
import { referencesIn } from '../../../flux/references';
import { modelAround } from '../../facts/chart-contents';
import { listOf } from '../../facts/wording';
import { warning, type Problem, type Rule } from '../rule';

function* missingListeners(cluster: ClusterModel): Iterable<Problem> {
  for (const object of cluster.objects.ofKind(GATEWAY).length > 0 ? cluster.objects : []) {
    if (object.id.group !== GATEWAY.group) continue;
    for (const { field, target } of referencesIn(object, referenceFields(object.id))) {
      const gateway = isKind(target, GATEWAY) ? cluster.objects.get(target) : undefined;
      const section = stringAt(object.body, ...field, 'sectionName');
      if (!gateway || !section || isUnknown(object, field) || modelAround(gateway, cluster)?.isUncertain) continue;
      const listeners = listAt(gateway.body, 'spec', 'listeners');
      const names = listeners.flatMap((listener) => stringAt(listener, 'name') ?? []);
      const isSeen = !listeners.some((_, index) => isUnknown(gateway, ['spec', 'listeners', index, 'name']));
      if (!isSeen || names.length === 0 || names.includes(section)) continue;
      const message = `It names the listener ${section} of ${gateway.key}, which has only ${listOf(names, 5)}. It turns ready, and gets no requests.`;
      yield warning(object, message, { field: [...field, 'sectionName'], hint: 'Name a listener of the Gateway.' });
    }
  }
}

export const missingPort: Rule = {
  id: 'missing-port',
  summary:
    'A route, an Ingress or an APIService names a port that its Service lacks, or a listener that its Gateway lacks.',
  inCharts: true,
  *check(cluster) {
    yield* missingListeners(cluster);
    for (const object of cluster.objects.ofKind(SERVICE).length > 0 ? cluster.objects : []) {
      for (const { field, target } of referencesIn(object, referenceFields(object.id))) {
        const service = isKind(target, SERVICE) ? cluster.objects.get(target) : undefined;
        if (!service || modelAround(service, cluster)?.isUncertain) continue;
        if (isUnknown(object, field) || isUnknown(service, ['spec', 'ports'])) continue;
        // An Ingress has `port.number` or `port.name`.
        const given = valueAt(object.body, ...field, 'port');
        const port = valueAt(given, 'number') ?? valueAt(given, 'name') ?? given;
        const key = typeof port === 'string' ? 'name' : 'port';
        const ports = listAt(service.body, 'spec', 'ports');
        if (!port || typeof port === 'object' || ports.length === 0) continue;
        if (stringAt(service.body, 'spec', 'type') === 'ExternalName') continue;
        if (ports.some((each) => valueAt(each, key) === port)) continue;

        const offered = ports.flatMap((each) => valueAt(each, key) ?? []).map(scalarText);
        const meant = valueAt(
          ports.find((each) => valueAt(each, 'targetPort') === port),
          'port',
        );
        const has = offered.length > 0 ? `has only ${listOf(offered, 5)}` : 'names none of its ports';
        const message = `It sends traffic to the port ${port} of ${service.key}, which ${has}. It turns ready, and every request fails.`;
        const hint = meant
          ? `${port} is the Pod's port. The Service offers it as ${scalarText(meant)}.`
          : 'Name a port of the Service.';
        yield warning(object, message, { field: [...field, 'port'], hint });
      }
    }
  },
};
