import type { IConstruct } from 'constructs';
import { PRUNE_ANNOTATION } from '../../flux/retention';
import { FluxcdkError } from '../../core/errors';
import type { ObjectSelection } from '../../core/manifest';
import { isApiObject } from '../resource/own-type';
import { addTraits, traitsOf } from '../resource/traits';
import { checkProps } from './known-props';
import { partOf } from './parts';

/**
 * Turns a rule off for an object, or for all that is inside a construct. A Namespace stands for itself alone.
 * @param only For a Cluster: just these objects, which may also be in YAML that the app does not write.
 */
export function waive(construct: IConstruct, ruleId: string, reason: string, only?: ObjectSelection): void {
  if (!construct?.node) throw new FluxcdkError('waive() takes (construct, ruleId, reason).');
  if (typeof reason !== 'string' || reason.trim() === '') {
    throw new FluxcdkError(`Waiving ${ruleId} on ${construct.node.path} needs a reason, for whoever reads it next.`);
  }
  const part = partOf(construct);
  if (only !== undefined) {
    if (part?.is !== 'cluster')
      throw new FluxcdkError(`Only a Cluster's waiver names objects, and ${construct.node.path} is no Cluster.`);
    const forms = { group: 'text', kind: 'text', namespace: 'text', name: 'text' } as const;
    checkProps(`The waiver of ${ruleId}`, only, forms, { required: ['kind'] });
    const earlier = traitsOf(construct).namedWaivers ?? [];
    return addTraits(construct, { namedWaivers: [...earlier, { rule: ruleId, reason, only: { ...only } }] });
  }
  for (const target of part?.is === 'layer' ? [construct, part.kustomization] : [construct]) {
    addTraits(target, { waivers: [...(traitsOf(target).waivers ?? []), { rule: ruleId, reason }] });
  }
}

/**
 * Keeps Flux from deleting an object, or all that is inside a construct, when it leaves the repository. A Layer gets
 * `prune: false`. A Namespace stands for itself alone. It takes effect once Flux has applied it.
 */
export function retain(construct: IConstruct): void {
  if (!construct?.node) throw new FluxcdkError('retain() takes one construct.');
  addTraits(construct, { retained: true });
  // Synth would add it too, but this way the object's own toJson() shows it.
  if (isApiObject(construct)) construct.metadata.addAnnotation(PRUNE_ANNOTATION, 'disabled');
}

/**
 * `retain` for every object and layer in a scope, also for those that are added later. Unlike `retain`, it goes into a
 * Namespace and a Layer, so that a whole app can move with its protection on each object.
 */
export function retainAll(scope: IConstruct): void {
  if (!scope?.node) throw new FluxcdkError('retainAll() takes one construct.');
  addTraits(scope, { retainsAll: true });
}
