import { referencesOf } from '../../../flux/references';
import { formatId } from '../../../core/identity';
import { listAt, stringAt } from '../../../core/json';
import type { ResolvedNeed } from '../../convergence/events';
import type { Timeline } from '../../convergence/timeline';
import { waitsForAll } from '../../facts/kinds';
import { neverWaits } from '../../facts/layer-waits';
import { isOfChart, stallsIfLate, type Need } from '../../facts/needs';
import { areNested, type Provider } from '../../facts/provider-index';
import { healthExpressionFor, lacksHealthExpression } from '../../facts/provisions';
import { describeTarget, nameOf } from '../../facts/wording';
import { warning, type Rule } from '../rule';

export const convergesAfterRetries: Rule = {
  id: 'converges-after-retries',
  summary: 'Nothing makes a layer wait for what it needs, so on a fresh cluster its first tries may fail.',
  inCharts: true,
  *check(cluster, { simulation }) {
    const reported = new Set<string>();
    for (const resolved of simulation.races) {
      const { need, layer } = resolved;
      if (need.optional || !fails(resolved) || stallsIfLate(need, cluster)) continue;
      const provider = rivalOf(resolved);
      // Retries are the price that the app has chosen to pay.
      if (neverWaits(layer, provider.layer)) continue;
      // One dependsOn fixes all that a layer needs from another.
      const installing = provider.layer === layer && simulation.timeline.installationFor(need);
      const pair = installing
        ? `${installing.installed.object.key} ${provider.object.key}`
        : `${layer.name} ${provider.layer.name}`;
      if (reported.has(pair)) continue;
      reported.add(pair);

      const { kind } = provider.object.id;
      const [cause, hint] = lacksOnlyExpression(resolved, provider)
        ? [
            `It waits for the layer of the ${kind} that it needs, but Flux takes a new ${kind} for healthy before it works.`,
            `Give that layer the healthCheckExprs entry ${JSON.stringify(healthExpressionFor(provider.object))}.`,
          ]
        : [raceWith(need, provider), fixFor(resolved, provider, simulation.timeline)];
      const message = `${cause}\nOn a fresh cluster it may fail at first, and converge only after retries.`;
      yield { ...warning(need.object, message, { field: need.field, hint }), facts: { converges: true } };
    }
  },
};

export function rivalOf({ layer, providers }: ResolvedNeed): Provider {
  return providers.find((each) => each.layer !== layer) ?? (providers[0] as Provider);
}

export function raceWith(need: Need, { object, layer, viaController }: Provider): string {
  const through = viaController ? `${formatId(object.id)} in ` : '';
  return `It needs ${describeTarget(need)} from ${through}layer ${layer.name}, and nothing makes it wait for that.`;
}

/** A source or a HelmRelease that finds its Secret missing soon looks again. A layer waits for its `retryInterval`. */
function fails({ need, layer, providers }: ResolvedNeed): boolean {
  if (need.blocksApply || need.object.key === layer.kustomization.key || need.purpose === 'namespace') return true;
  return need.purpose !== 'reference' && providers.every((provider) => provider.layer !== layer);
}

export function fixFor({ need, layer }: ResolvedNeed, provider: Provider, { index }: Timeline): string {
  const { name, kustomization } = provider.layer;
  const providerId = nameOf(provider.object.id);
  const rendered = [isOfChart(need) && need.object, provider.inner?.object];
  const unlocked = rendered
    .map((each) => each && index.releaseAround(each))
    .find((each) => each && !each.model.chart.isLocked);
  if (unlocked && unlocked.object.declared)
    return `Run \`fluxcdk lock\`: synth infers waits from the chart of ${unlocked.object.key} once that is locked.`;
  if (provider.layer === layer)
    return `Add ${providerId} to the dependsOn of ${nameOf(need.object.helm?.release ?? need.object.id)}.`;
  const own = layer.name;
  if (areNested(layer, provider.layer))
    return `Move ${providerId} to a layer that holds no other, so that ${own} can depend on it.`;
  // Where dependsOn was inferred, this one would have closed a cycle.
  if (layer.edges)
    return `Layer ${own} cannot depend on ${name}, which waits for it. Move ${providerId} to a layer of its own.`;
  const wait = `set wait: true in ${name}, or give it a health check on ${providerId}`;
  const order = isWatched(provider)
    ? `Add ${name} to this layer's dependsOn.`
    : `Have this layer depend on ${name}, and ${wait}.`;
  if (!provider.viaController || !lacksHealthExpression(kustomization, provider.object)) return order;
  const entry = JSON.stringify(healthExpressionFor(provider.object));
  const expression = `Flux takes ${providerId} for healthy before it works, so give ${name} the healthCheckExprs entry ${entry}.`;
  return lacksOnlyExpression({ layer }, provider) ? expression : `${order}\n${expression}`;
}

function isWatched({ object, layer: { kustomization }, viaController }: Provider): boolean {
  const checks = listAt(kustomization.body, 'spec', 'healthChecks');
  return (
    !viaController || waitsForAll(kustomization) || checks.some((check) => stringAt(check, 'name') === object.id.name)
  );
}

/** The layer does wait for the provider, whose health says too little. */
function lacksOnlyExpression({ layer }: Pick<ResolvedNeed, 'layer'>, provider: Provider): boolean {
  const { kustomization } = provider.layer;
  if (!provider.viaController || !lacksHealthExpression(kustomization, provider.object) || !isWatched(provider))
    return false;
  return referencesOf(layer.kustomization).some(({ target }) => formatId(target) === kustomization.key);
}
