import type { LayerModel } from '../../core/fleet';
import { isKind } from '../../core/identity';
import { jsonEquals } from '../../core/json';
import { HELM_RELEASE } from '../../flux/kinds';
import { isSuspended } from '../facts/kinds';
import { Cascade } from './deletions';
import { consequenceOf, destructionOf, lossesOf } from './destruction';
import type { Lag, MixedState, MixedStates } from './mixed-states';
import { counterpart, generatedStem } from './pairs';
import { orphanedBy, prunes, whyNotUpdated, whyProtected } from './policy';
import type { Judge } from './refusals';
import { replacedRelease, storageOf } from './releases';
import { replacementOf } from './replacements';
import type { Destruction } from './result';
import { routeAround } from './routes';
import type { Placed, Side } from './side';

interface Context {
  readonly before: Side;
  readonly after: Side;
  readonly mixed: MixedStates;
  readonly cascade: Cascade;
  readonly judge?: Judge;
}

/** What a mixed state does to an object of the base. */
interface Harm {
  readonly live: Placed;
  readonly sentence: string;
}

export function describeLag({ layer, what, key }: Lag): string {
  const how = {
    spec: 'the new commit with its old spec',
    variables: `the new commit with the old variables of ${key}`,
    source: `the new commit as the old spec of ${key} packs it`,
    inputs: 'its templates while only one of it and its input providers has the change',
    files: `the old commit with its new settings, while ${key} lags`,
  };
  return `Layer ${layer.name} can build ${how[what]}.`;
}

/** What Flux may destroy on the way, beyond what the end state shows. */
export function lostOnTheWay(context: Context, known: readonly Destruction[]): Destruction[] {
  const { before, after, mixed, cascade } = context;
  const named = new Set(
    known.flatMap(({ object, effect }) => (effect === 'reject' || effect === 'erase' ? [] : object)),
  );
  const harms = new Map<string, Harm & { state: MixedState; lags: Lag[] }>();
  const layers = [...after.layers.values(), ...[...before.layers.values()].filter((old) => !counterpart(old, after))];
  for (const layer of layers) {
    for (const state of mixed.of(layer)) {
      for (const harm of harmsOf(state, layer, context)) {
        const entry = harms.get(harm.live.key) ?? { ...harm, state, lags: [] };
        entry.lags.push(state.lags[0]);
        harms.set(harm.live.key, entry);
      }
    }
  }

  // What holds other objects comes first, so that those are listed under it.
  const ordered = [...harms.values()].sort((a, b) => Number(cascade.holds(b.live)) - Number(cascade.holds(a.live)));
  return ordered.flatMap(({ live, sentence, state, lags }) => {
    const [next] = after.find(live.key);
    if (named.has((next ?? live).id) || cascade.has(live)) return [];
    const taken = lossesOf(cascade.delete(live, false), after);
    const layer = before.layerOf(live);
    if (layer && taken.length === 0 && !before.gaps.has(layer.name)) return [];
    return destructionOf(next ?? live, {
      cause: 'mixed-state',
      effect: next ? 'recreate' : 'delete',
      certain: false,
      sentences: [
        ...state.lags.map(describeLag),
        sentence,
        layer ? 'What it applied goes with it.' : consequenceOf(live),
      ],
      hint: routeAround(lags, before, mixed.waits),
      takes: taken,
    });
  });
}

function* harmsOf(state: MixedState, layer: LayerModel, context: Context): Iterable<Harm> {
  const { before, after, cascade, judge } = context;
  const { objects, kustomization } = state;
  if (!objects) return;
  const [old, next] = [counterpart(layer, before), counterpart(layer, after)];
  const isIn = (side: Side, key: string, holder?: LayerModel) => side.find(key).some((copy) => copy.layer === holder);

  const stems = new Set([...objects.values()].flatMap((object) => generatedStem(object) ?? []));
  for (const live of old && prunes(kustomization) ? before.objectsOf(old) : []) {
    if (objects.has(live.key) || !isIn(after, live.key, next) || stems.has(generatedStem(live) ?? '')) continue;
    if (before.protection.has(live) !== true && state.applies())
      yield {
        live,
        sentence: `That build lacks this object, so Flux may prune it from ${layer.name} and create it again later.`,
      };
  }

  const [own] = before.find(layer.kustomization.key);
  const cleansUp = next ? prunes(next.kustomization) : own && cascade.has(own) && !orphanedBy(kustomization);
  for (const object of objects.values()) {
    const [live] = before.find(object.key);
    const isLeft = cleansUp && !isIn(after, object.key, next) && !whyProtected(object.manifest);
    if (!live) {
      const release = isLeft && !isSuspended(object.manifest) ? storageOf(object) : undefined;
      const twin = release && before.all.find((other) => storageOf(other) === release);
      if (twin && state.applies())
        yield {
          live: twin,
          sentence: `That build has ${object.key} for the same Helm release, and Flux then prunes that.`,
        };
      continue;
    }
    if (whyNotUpdated(object.manifest)) continue;
    if (isLeft && (!isIn(before, live.key, old) || whyProtected(live.manifest)) && state.applies())
      yield {
        live,
        sentence: `That build has this object without protection, so ${layer.name} may take it over and then delete it.`,
      };
    if (jsonEquals(live.manifest.body, object.manifest.body)) continue;

    const pair = { before: live, after: object };
    const release = isKind(object.id, HELM_RELEASE) ? replacedRelease(pair, [before, after]) : undefined;
    if (release && state.applies())
      yield { live, sentence: `That build has another ${release.field}, so Flux may replace the Helm release.` };
    // Force deletes during the dry run, whatever becomes of the other objects.
    const replacement = replacementOf(pair, after, new Cascade(before), judge);
    if (replacement && replacement.effect !== 'reject')
      yield {
        live,
        sentence:
          'The API server refuses what that build makes of this object, and force is on, so Flux may delete it.',
      };
  }
}
