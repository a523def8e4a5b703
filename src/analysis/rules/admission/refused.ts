import type { ClusterModel } from '../../../core/fleet';
import { isKind } from '../../../core/identity';
import { formatField, listAt, objectAt, stringAt, valueAt, type FieldPath } from '../../../core/json';
import { isUnknown, type Manifest } from '../../../core/manifest';
import { HELM_RELEASE } from '../../../flux/kinds';
import { releaseOf } from '../../../flux/release';
import { podTemplateOf, type Refusal } from '../../../kubernetes/admission/pods';
import { MUTATING_WEBHOOKS, seesCreationOf } from '../../../kubernetes/admission/webhooks';
import type { Placed } from '../../facts/provider-index';
import { error, warning, type Problem, type ProblemDetails, type RuleContext } from '../rule';
import { replicasOf, scaleTargetOf, surroundingsOf } from './surroundings';

const MUTATING_POLICIES = /^(Namespaced)?(Mutating|Generating)(Admission)?Policy$/;
/** Charts that exist to change what others apply. */
const MUTATING_CHARTS = /kyverno|gatekeeper|kubewarden|polaris|capsule|policy|mutat|admission|vpa|vertical-pod/;

function changesWorkloads(object: Manifest): boolean {
  const { id, body } = object;
  if (isKind(id, HELM_RELEASE)) return MUTATING_CHARTS.test(`${id.name} ${releaseOf(object).chart}`);
  if (isKind(id, MUTATING_WEBHOOKS)) {
    const resources = ['/pods', 'apps/deployments', 'apps/statefulsets', 'apps/daemonsets', 'batch/jobs'];
    return listAt(body, 'webhooks').some((webhook) =>
      resources.some((each) => seesCreationOf(webhook, ...(each.split('/') as [string, string]))),
    );
  }
  if (id.group === 'kyverno.io')
    return listAt(body, 'spec', 'rules').some((rule) => valueAt(rule, 'mutate') ?? valueAt(rule, 'generate'));
  return (
    id.group === 'mutations.gatekeeper.sh' || id.kind === 'VerticalPodAutoscaler' || MUTATING_POLICIES.test(id.kind)
  );
}

const mutatorOf = ({ objects }: ClusterModel): Manifest | undefined => objects.all.find(changesWorkloads);

/** What may yet make a Pod acceptable on its way to the server. */
export function podDoubt({ shared }: RuleContext, place: Placed): string | undefined {
  const around = shared(surroundingsOf);
  const mutator = shared(mutatorOf);
  if (mutator) return `${mutator.key} may change its Pods`;
  const source = around.sourceOf(MUTATING_WEBHOOKS, place, around.timeline.reconciliationOf(place.layer).ready);
  if (source) return `a webhook could change its Pods, and ${source}`;
  const scalers = around.beside(place).filter((each) => scaleTargetOf(each) === place.object.id.name);
  if (replicasOf(place.object, scalers) === 0) return 'it may be scaled to zero';
  const pod = valueAt(place.object.body, ...(podTemplateOf(place.object.id) ?? []), 'spec');
  const isChoosy = objectAt(pod, 'nodeSelector') ?? objectAt(pod, 'affinity', 'nodeAffinity');
  const isForLinux = stringAt(pod, 'nodeSelector', 'kubernetes.io/os') === 'linux';
  return place.object.id.kind === 'DaemonSet' && isChoosy && !isForLinux ? 'it may select no node' : undefined;
}

/** Refusals of a part of an object, with their fields in the whole, and without those that a variable may cure. */
export function knownRefusals(object: Manifest, part: FieldPath, refusals: Iterable<Refusal>): Refusal[] {
  return [...refusals]
    .filter(({ field, unless = field }) => ![field, unless].some((path) => isUnknown(object, [...part, ...path])))
    .map(({ field, message }) => ({ field: [...part, ...field], message: `${formatField(field)} ${message}.` }));
}

export interface Verdict extends ProblemDetails {
  /** Who refuses what. */
  readonly lines: readonly string[];
  /** What is refused is made by a controller, so Flux applies the object all the same. */
  readonly isIndirect: boolean;
  readonly doubt?: string;
}

/** An error only if the refusal is sure, and keeps a layer from getting ready. */
export function refused(
  { shared }: RuleContext,
  place: Placed,
  { lines, isIndirect, doubt, ...details }: Verdict,
): Problem {
  const layer = isIndirect ? shared(surroundingsOf).awaiting(place) : place.layer;
  const outcome = doubt
    ? `This is not certain: ${doubt}.`
    : layer
      ? place.object.helm
        ? "So Helm's install fails."
        : `So layer ${layer.name} never gets ready.`
      : `No${place.object.helm ? 'thing' : ' layer'} waits for those Pods, so Flux reports success without them.`;
  return (layer && !doubt ? error : warning)(place.object, [...lines, outcome].join('\n'), details);
}
