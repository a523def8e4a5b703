import { NAMESPACE, isKind } from '../../../core/identity';
import { listAt, stringAt, valueAt, type FieldPath, type JsonValue } from '../../../core/json';
import { isUnknown } from '../../../core/manifest';
import { groupBy } from '../../../core/object-set';
import { HELM_RELEASE } from '../../../flux/kinds';
import { releaseOf } from '../../../flux/release';
import * as ranges from '../../../kubernetes/admission/limit-ranges';
import { podTemplateOf, type Refusal } from '../../../kubernetes/admission/pods';
import * as quotas from '../../../kubernetes/admission/quotas';
import { PRIORITY_CLASS } from '../../facts/classes';
import { CLAIM } from '../../facts/workloads';
import type { Placed } from '../../facts/provider-index';
import type { Problem, RuleContext } from '../rule';
import { knownRefusals, podDoubt, refused } from './refused';
import { makesPods, replicasOf, scaleTargetOf, surroundingsOf } from './surroundings';

const LIMIT_RANGE = { group: '', kind: 'LimitRange' };
const SIZING = ['resources', 'priorityClassName', 'activeDeadlineSeconds', 'restartPolicy'];

/** An object, or the Pods or claims that it leads to. */
interface Demand {
  readonly place: Placed;
  /** Where the object describes them. Empty for the object itself. */
  readonly part: FieldPath;
  readonly usage: ranges.Amounts;
  /** How many there are at once. */
  readonly copies: number;
  /** It ends by itself, and leaves its share to others. */
  readonly ends?: boolean;
  readonly pod?: ranges.SizedPod;
  readonly isClaim?: boolean;
}

function* demandsOf({ catalog }: RuleContext, all: readonly Placed[], defaults?: ranges.Resources): Iterable<Demand> {
  const scalers = groupBy(all, scaleTargetOf);
  // A second copy of an object takes no more.
  for (const [place] of groupBy(all, ({ object }) => object.key).values()) {
    const { object } = place;
    const { id, body } = object;
    const plural = catalog.get(id)?.plural;
    const part = podTemplateOf(id);
    if (plural !== undefined && part?.length !== 0 && !isKind(id, NAMESPACE)) {
      const usage = quotas.objectUsage(id, plural, isUnknown(object, ['spec']) ? {} : body);
      yield { place, part: [], usage, copies: 1, isClaim: isKind(id, CLAIM) };
    }
    if (!part || !makesPods(object)) continue;
    const copies = replicasOf(object, scalers.get(id.name));
    for (const [i, claim] of listAt(body, 'spec', 'volumeClaimTemplates').entries()) {
      const field = ['spec', 'volumeClaimTemplates', i];
      const usage = quotas.objectUsage(CLAIM, 'persistentvolumeclaims', claim);
      if (!isUnknown(object, field)) yield { place, part: field, usage, copies, isClaim: true };
    }
    const pod = valueAt(body, ...part);
    const isVague = object.unknown?.some((path) => SIZING.some((key) => path.includes(key)));
    // Resources for the Pod as a whole count, or not, by a feature gate.
    if (!defaults || valueAt(pod, 'spec', 'resources') || isVague) continue;
    const size = ranges.sizeOf(pod, defaults);
    const ends = (stringAt(pod, 'spec', 'restartPolicy') ?? 'Always') !== 'Always';
    yield { place, part, usage: quotas.podUsage(size), copies, ends, pod: size };
  }
}

/** Helm may well delete a hook before it applies the rest. */
const lasts = ({ object }: Placed): boolean => object.helm?.from !== 'hook';

/** Checks a namespace against its ResourceQuotas and LimitRanges. */
export function* checkBudget(context: RuleContext, policies: readonly [Placed, ...Placed[]]): Iterable<Problem> {
  const around = context.shared(surroundingsOf);
  const neighbours = around.beside(policies[0]);
  const { namespace } = policies[0].object.id;
  if (namespace === undefined) return;
  const limiters = policies.filter(({ object }) => isKind(object.id, LIMIT_RANGE));
  const isKnown = ({ object }: Placed): boolean => !isUnknown(object, ['spec']);
  const defaults = limiters.every(isKnown)
    ? ranges.defaultsOf(limiters.flatMap(({ object }) => ranges.itemsOf(object.body)))
    : undefined;
  const demands = [...demandsOf(context, neighbours.filter(lasts), defaults)];
  const defaultClass = around.ofKind(PRIORITY_CLASS).find(({ object }) => valueAt(object.body, 'globalDefault'));
  const bodyOf = ({ place, part }: Demand): JsonValue | undefined => valueAt(place.object.body, ...part);

  /** What could give a container the amount that it lacks. */
  const otherDefaults = (place: Placed): string | undefined => {
    const chart = around
      .ofKind(HELM_RELEASE)
      .find(
        ({ object }) =>
          releaseOf(object).targetNamespace === namespace &&
          around.timeline.index.releaseAround(object)?.model.isUncertain !== false,
      );
    const source = chart
      ? `it may come from ${chart.object.key}`
      : neighbours.some(({ object }) => isKind(object.id, NAMESPACE))
        ? around.sourceOf({ ...LIMIT_RANGE, namespace }, place, around.timeline.reconciliationOf(place.layer).ready)
        : 'the namespace is made elsewhere';
    return source && `a LimitRange could give defaults, and ${source}`;
  };
  const doubtOn = (policy: Placed, { place, part, pod }: Demand): string | undefined =>
    around.patchesOn(place, ...policies) ??
    (pod || part.length > 0 ? podDoubt(context, place) : undefined) ??
    (around.precedes(policy, place) ? undefined : `it may get in before the ${policy.object.id.kind} takes effect`);
  const what = ({ part, pod }: Demand): string => (part.length === 0 ? 'it' : pod ? 'its Pods' : 'its claims');

  for (const policy of policies.filter(isKnown)) {
    const { body, key } = policy.object;
    const isQuota = !limiters.includes(policy);
    const [items, hard] = [ranges.itemsOf(body), ranges.amountsAt(body, 'spec', 'hard')];
    const isScoped = quotas.scopesOf(body).length > 0;
    const subjects = demands.filter(
      (demand) =>
        !isScoped || (demand.pod && quotas.isInScope(body, bodyOf(demand), demand.pod, defaultClass?.object.id.name)),
    );

    const admitted: Demand[] = [];
    for (const demand of subjects) {
      const { place, part, pod } = demand;
      let found: Iterable<Refusal> | undefined;
      if (pod) found = isQuota ? quotas.unstatedAmounts(pod, hard) : ranges.podRangeRefusals(pod, items);
      else if (demand.isClaim) found = ranges.claimRangeRefusals(bodyOf(demand), items);
      const refusals = found ? knownRefusals(place.object, part, found) : [];
      if (refusals.length === 0) admitted.push(demand);
      else
        yield refused(context, place, {
          lines: [`${key} refuses ${what(demand)}:`, ...refusals.map(({ message }) => message)],
          isIndirect: part.length > 0,
          doubt: doubtOn(policy, demand) ?? (pod && otherDefaults(place)),
          field: refusals[0]?.field,
          hint: isQuota ? 'Set these, or add a LimitRange with defaults.' : 'Change the resources, or the LimitRange.',
        });
    }

    const reported = new Set<Placed>();
    for (const [name, most] of hard) {
      const excess = excessOf(admitted, name, most);
      if (!excess || reported.has(excess.last.place)) continue;
      const { last, sharers, total } = excess;
      reported.add(last.place);
      const others = new Set(sharers.map(({ place }) => place)).size - 1;
      const who = others === 0 ? 'it needs' : `with ${others} other ${others === 1 ? 'object' : 'objects'} it needs`;
      const spare = sharers.find(({ place, part }) => part.length > 0 && !around.awaiting(place));
      yield refused(context, last.place, {
        lines: [`${key} allows ${name} up to ${ranges.formatAmount(most)}, and ${who} ${ranges.formatAmount(total)}.`],
        isIndirect: last.part.length > 0,
        doubt:
          sharers.map((demand) => doubtOn(policy, demand)).find(Boolean) ??
          (spare && spare !== last ? `${spare.place.object.key} may be the one to go without` : undefined),
        hint: 'Raise the quota, or ask for less.',
      });
    }
  }
}

/** One demand that is too much by itself, or else all that last and are too much together. */
function excessOf(demands: readonly Demand[], name: string, hard: bigint) {
  const amountOf = ({ usage, copies }: Demand): bigint => (usage.get(name) ?? 0n) * BigInt(copies);
  const alone = demands.find((demand) => amountOf(demand) > hard);
  const sharers = alone ? [alone] : demands.filter((demand) => !demand.ends && amountOf(demand) > 0n);
  const total = sharers.reduce((sum, demand) => sum + amountOf(demand), 0n);
  const last = sharers.at(-1);
  return last && total > hard ? { last, sharers, total } : undefined;
}
