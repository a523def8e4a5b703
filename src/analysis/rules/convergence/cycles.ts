import { KUSTOMIZATION } from '../../../flux/kinds';
import { layerName } from '../../../core/fleet';
import { formatId, isKind } from '../../../core/identity';
import type { Deadlock } from '../../convergence/causes';
import { resolvedNeedOf, type Wait } from '../../convergence/events';
import { isWithin, type Provider } from '../../facts/provider-index';
import { describeNeed, describeObject, describeTarget, nameOf } from '../../facts/wording';
import type { Wording } from './causes';

const LONGEST_CHAIN = 12;

// ApplyAll in https://github.com/fluxcd/pkg/blob/ssa/v0.67.5/ssa/manager_apply.go
export const WHOLE_LAYER = 'Flux dry-runs a layer as a whole, so neither would ever be applied.';

/** The waits of a cycle in words, one to a line. */
export function chainOf(waits: readonly Wait[]): string[] {
  const steps = waits.flatMap((wait) => stepOf(wait) ?? []);
  const left = steps.length - LONGEST_CHAIN;
  if (left > 1) steps.splice(LONGEST_CHAIN - 2, left, `… ${left} more steps`);
  return steps.map((step) => `  ${step}`);
}

function stepOf(wait: Wait): string | undefined {
  const { why } = wait;
  if (!why) return undefined;
  if (why.type === 'creates') return `layer ${why.layer.name} is created by layer ${why.layer.parent?.name}`;
  if (why.type === 'applies') return `${nameOf(why.object.id)} is applied by layer ${why.layer.name}`;
  if (why.type !== 'needs' && why.object.helm) return `Helm waits for ${describeObject(why.object)}`;
  if (why.type !== 'needs') return `layer ${why.layer.name} waits for ${nameOf(why.object.id)}`;
  const [provider] = why.providers;
  const text = describeNeed(why.need, why.providers.length === 1 ? provider : undefined);
  if (why.need.purpose !== 'dependsOn') return provider ? `${text} (layer ${provider.layer.name})` : text;
  const reason = inferredReasonOf(wait);
  return reason === undefined ? text : `${text}: ${reason}`;
}

/** For a `dependsOn` between layers, a need that synth found it to serve. */
export function inferredReasonOf({ why }: Wait): string | undefined {
  if (why?.type !== 'needs' || why.need.purpose !== 'dependsOn' || !isKind(why.need.target, KUSTOMIZATION)) return;
  const edge = why.layer.edges?.find(({ on }) => on === layerName(why.need.target));
  return edge?.reasons[0];
}

/** How the culprit's provider comes to wait for the culprit, and the way out. */
export function cycleWording({ culprit, cycle }: Deadlock, provider: Provider): Wording {
  const [own, other] = [culprit.layer.name, provider.layer.name];
  const chain = chainOf(cycle.slice(1));
  const providerId = formatId(provider.object.id);
  const declared = cycle.slice(1).some((wait) => resolvedNeedOf(wait)?.need.purpose === 'dependsOn');
  let hint = `Move ${providerId} to a layer that does not wait for ${own}.`;
  if (needsEachOther(cycle)) hint = 'Each needs the other, so one side has to come from elsewhere at first.';
  else if (own !== other && isWithin(provider.layer, culprit.layer))
    hint = `Move this object to a layer that does not hold ${other}, or ${providerId} to one before ${own}.`;
  else if (declared) hint += ` Or drop the dependsOn that makes ${other} come after ${own}.`;
  return { lines: chain.length === 0 ? [] : ['That in turn waits for this object:', ...chain], hint };
}

/** The same for a need of a release's own install, where Helm's order counts and not Flux's. */
export function installWording(deadlock: Deadlock, provider: Provider): Wording {
  const { need } = deadlock.culprit;
  const { helm } = need.object;
  const target = describeTarget(need);
  if (formatId(helm?.release ?? need.object.id) !== provider.object.key) {
    const { lines, hint } = cycleWording(deadlock, provider);
    const first = `It needs ${target}, which comes from ${provider.viaController ? `${provider.object.key} in ` : ''}layer ${provider.layer.name}.`;
    return { lines: [first, ...lines], hint };
  }
  const why =
    need.purpose === 'crd' && helm?.from !== 'hook'
      ? "Helm looks up the kinds of all of a chart's templates before it applies any, so the install never starts."
      : 'Helm waits for each hook, and then for the templates, before it goes on, so the install never gets that far.';
  const move =
    need.purpose === 'crd' ? 'Install the CRD from crds/ or by an earlier release' : 'Have that made earlier';
  return {
    lines: [`It needs ${target}, which the same chart brings only later.`, why],
    hint: `${move}, or turn this object off.`,
  };
}

/** Whether the objects alone form the cycle, so that no other arrangement of layers can break it. */
export function needsEachOther(cycle: readonly Wait[]): boolean {
  const resolvedNeeds = cycle.flatMap((wait) => resolvedNeedOf(wait) ?? []);
  return resolvedNeeds.every(({ providers }, i) =>
    providers.some(({ object }) => object === resolvedNeeds[(i + 1) % resolvedNeeds.length]?.need.object),
  );
}

/** Whether the culprit's own layer applies its provider in the same reconciliation, with nothing else in between. */
export function isInOneLayer({ culprit, cycle }: Deadlock, provider: Provider): boolean {
  return provider.layer === culprit.layer && cycle.slice(1).every(({ why }) => !why || why.type === 'applies');
}
