import fc from 'fast-check';
import type { ClusterModel } from '../../../src/core/fleet';
import { inferDependencies } from '../../../src/analysis/convergence/infer';
import { simulate } from '../../../src/analysis/convergence/simulate';
import { catalog, check, cluster, edgesOf, type Item } from './fleets';
import { converges, failuresOf, keyOf, keyOfObject, play, stepsOf, type World } from './oracle';
import { randomFleet } from './random-fleet';

const options = { seed: 4, numRuns: process.env.FLUXCDK_FULL ? 5000 : 200 };
const existing = { namespaces: [], apis: [{ group: 'external-secrets.io' }], objects: [] };
const modelOf = (items: readonly Item[]) => cluster(items, { existing });

function worldOf({ layers, objects }: ClusterModel): World {
  return {
    layers: layers.map((layer) => ({
      name: layer.name,
      spec: layer.kustomization.body.spec,
      objects: layer.objects.map(({ body }) => body),
    })),
    charts: new Map(
      objects.all.map(({ body, provides = [] }) => [keyOfObject(body), provides.map((api) => api.group)]),
    ),
  };
}

/** Holds the verdict on a cluster against the oracle, and names it. */
function judge(model: ClusterModel): 'clean' | 'retries' | 'error' {
  const world = worldOf(model);
  const outcome = play(world, stepsOf(world));
  const findings = check(model);
  const errors = findings.filter(({ severity }) => severity === 'error');

  expect(errors.length === 0).toBe(converges(world, outcome));
  expect(new Set(simulate(model, catalog).ready)).toEqual(outcome.ready);
  for (const { object } of errors)
    expect(outcome.working).not.toContain(keyOf(object!.kind, object!.namespace, object!.name));
  if (findings.length === 0) expect(failuresOf(world)).toEqual([]);
  return errors.length > 0 ? 'error' : findings.length > 0 ? 'retries' : 'clean';
}

test('a random fleet works in every order once its dependencies are inferred, or its reported cause is real', () => {
  const verdicts = { clean: 0, retries: 0, error: 0 };
  fc.assert(
    fc.property(randomFleet, (items) => {
      verdicts[judge(inferDependencies(modelOf(items), catalog))]++;
    }),
    options,
  );
  for (const count of Object.values(verdicts)) expect(count).toBeGreaterThan(options.numRuns / 50);
});

test('the proof is just as right about a fleet that nothing was inferred for', () => {
  fc.assert(
    fc.property(randomFleet, (items) => void judge(modelOf(items))),
    options,
  );
});

test('inference never blocks a layer that would have become ready without it', () => {
  fc.assert(
    fc.property(randomFleet, (items) => {
      const [before, then] = [worldOf(modelOf(items)), worldOf(inferDependencies(modelOf(items), catalog))];
      if (converges(before, play(before, stepsOf(before))))
        expect(converges(then, play(then, stepsOf(then)))).toBe(true);
    }),
    options,
  );
});

test('no inferred edge follows from the other edges of its layer', () => {
  let inferred = 0;
  fc.assert(
    fc.property(randomFleet, (items) => {
      const model = inferDependencies(modelOf(items), catalog);
      const [written, edges] = [edgesOf(modelOf(items)), edgesOf(model)];
      for (const [name, targets] of Object.entries(edges)) {
        for (const target of targets.filter((each) => !written[name]?.includes(each))) {
          const reached = new Set(targets.filter((each) => each !== target));
          for (const each of reached) for (const next of edges[each] ?? []) reached.add(next);
          // A reported deadlock is left out of the ordering.
          if (simulate(model, catalog).blocked.size === 0) expect(reached).not.toContain(target);
          inferred++;
        }
      }
    }),
    options,
  );
  expect(inferred).toBeGreaterThan(options.numRuns / 2);
});

test('the result depends neither on the order of the input nor on how often inference runs', () => {
  const reversed = (items: readonly Item[]): Item[] =>
    items.toReversed().map((item) => (item.holds ? { ...item, holds: reversed(item.holds) } : item));
  const bodies = (model: ClusterModel) => Object.fromEntries(model.objects.all.map(({ key, body }) => [key, body]));
  fc.assert(
    fc.property(randomFleet, (items) => {
      const model = inferDependencies(modelOf(items), catalog);
      const mirrored = inferDependencies(modelOf(reversed(items)), catalog);
      expect(bodies(mirrored)).toEqual(bodies(model));
      expect(check(mirrored)).toEqual(check(model));
      if (check(model).length === 0) expect(bodies(inferDependencies(model, catalog))).toEqual(bodies(model));
    }),
    options,
  );
});
