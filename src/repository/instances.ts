import { FLUX_NAMESPACE } from '../core/fleet';
import { formatId, isKind } from '../core/identity';
import { objectAt, stringAt, type JsonObject } from '../core/json';
import type { Manifest } from '../core/manifest';
import { FLUX_INSTANCE, HELM_RELEASE } from '../flux/kinds';
import type { Instance } from '../flux/operator/instance';
import { Unrendered } from './charts/rendered';
import { originOfField } from './problems';

/** Each Flux Operator instance, whether it is written out or comes from its chart. */
export function instancesAmong(objects: readonly Manifest[]): Instance[] {
  return objects.filter(holdsInstance).flatMap((holder) => {
    const { id, body } = holder;
    const isChart = isKind(id, HELM_RELEASE);
    const field = isChart ? ['spec', 'values', 'instance'] : ['spec'];
    const { spec, isOpen } = isChart ? fromValues(holder, objects) : { spec: objectAt(body, 'spec'), isOpen: false };
    const namespace = stringAt(body, 'spec', 'targetNamespace') ?? id.namespace ?? FLUX_NAMESPACE;
    return spec ? { holder, field, spec, isOpen, origin: originOfField(holder.origin, field), namespace } : [];
  });
}

function holdsInstance({ id, body, helm }: Manifest): boolean {
  if (!isKind(id, HELM_RELEASE)) return isKind(id, FLUX_INSTANCE) && !helm;
  const charts = [stringAt(body, 'spec', 'chart', 'spec', 'chart'), stringAt(body, 'spec', 'chartRef', 'name')];
  return [...charts, id.name].some((name) => name?.endsWith('flux-instance'));
}

function fromValues(release: Manifest, objects: readonly Manifest[]): { spec?: JsonObject; isOpen: boolean } {
  const { valuesOf } = require('./charts/values') as typeof import('./charts/values');
  try {
    const { values, isOpen } = valuesOf(release, (id) => objects.find(({ key }) => key === formatId(id)));
    return { spec: objectAt(values, 'instance'), isOpen };
  } catch (error) {
    // The release then fails, and its instance stays as it was.
    if (error instanceof Unrendered)
      return { spec: objectAt(release.body, 'spec', 'values', 'instance'), isOpen: true };
    throw error;
  }
}
