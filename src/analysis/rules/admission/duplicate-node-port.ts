import { SERVICE } from '../../../core/identity';
import { listAt, stringAt, valueAt, type FieldPath } from '../../../core/json';
import { isUnknown, type Manifest } from '../../../core/manifest';
import type { Placed } from '../../facts/provider-index';
import { error, warning, type Rule } from '../rule';
import { surroundingsOf } from './surroundings';

function nodePortsOf(service: Manifest): [port: number, field: FieldPath][] {
  const { body } = service;
  const type = stringAt(body, 'spec', 'type');
  if (type !== 'NodePort' && type !== 'LoadBalancer') return [];
  const fields = listAt(body, 'spec', 'ports').map((_, i) => ['spec', 'ports', i, 'nodePort']);
  return [...fields, ['spec', 'healthCheckNodePort']].flatMap((field) => {
    const port = valueAt(body, ...field);
    return typeof port === 'number' && port > 0 && !isUnknown(service, field) ? [[port, field]] : [];
  });
}

export const duplicateNodePort: Rule = {
  id: 'duplicate-node-port',
  summary: 'Two Services take one node port.',
  inCharts: true,
  *check({ objects }, { shared }) {
    if (!objects.ofKind(SERVICE).some((service) => nodePortsOf(service).length > 0)) return;
    const around = shared(surroundingsOf);
    const owners = new Map<string, Placed>();
    for (const place of around.ofKind(SERVICE)) {
      const { object, layer } = place;
      // The protocol plays no part: only one Service may use a number for both TCP and UDP.
      for (const [port, field] of new Map(nodePortsOf(object))) {
        const owner = owners.get(layer.targetCluster + port) ?? place;
        owners.set(layer.targetCluster + port, owner);
        if (owner.object.key === object.key) continue;
        const message = `${owner.object.key} takes the node port ${port} too. The API server refuses whichever comes second.`;
        yield (around.patchesOn(owner, place) ? warning : error)(object, message, {
          field,
          hint: 'Choose another port, or leave it out to get a free one.',
        });
      }
    }
  },
};
