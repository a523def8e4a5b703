import type { ApiObject, Chart } from 'cdk8s';
import { hasErrors } from '../../core/finding';
import { FluxcdkError } from '../../core/errors';
import type { JsonObject } from '../../core/json';
import { Resolver } from '../resource/resolve';
import { orderLayer } from '../../output/layout';
import { SynthError } from '../../output/synth-error';
import { nearest } from '../constructs/parts';
import { buildCluster } from './cluster-build';
import { walk, type Tree } from './walk';

export interface Contents {
  readonly constructs: ApiObject[];
  toJson(): JsonObject[];
}

export function throwIfInvalid({ validationErrors }: Tree): void {
  // cdk8s's own wording, which existing tests look for.
  if (validationErrors.length === 0) return;
  throw new FluxcdkError(`Validation failed with the following errors:\n  ${validationErrors.join('\n  ')}`);
}

let isBuilding = false;

export function whileBuilding<Result>(build: () => Result): Result {
  const was = isBuilding;
  isBuilding = true;
  try {
    return build();
  } finally {
    isBuilding = was;
  }
}

/** What synth writes for one Cluster or Layer. What is inferred for it depends on its whole cluster. */
export function contentsOf(chart: Chart): Contents {
  const tree = walk(chart.node.root, { validate: false });
  const { part } = nearest(chart, 'cluster') ?? {};
  const cluster = tree.clusters.find((candidate) => candidate.part === part);
  const group = cluster?.groups.find((candidate) => candidate.chart === chart);
  if (!cluster || !group) throw new FluxcdkError(`${chart.node.path} has been removed from its app.`);

  if (isBuilding) {
    // A Lazy or a resolver is asking. To build the cluster would call it again, so it gets the objects as declared.
    const constructs = group.entries.map(({ object }) => object);
    return { constructs, toJson: () => constructs.map((object) => object.toJson() as JsonObject) };
  }

  const options = nearest(chart, 'app')?.part.buildSettings() ?? {};
  const { model, drafts, layerNames, findings: built } = whileBuilding(() => buildCluster(cluster, tree, options));
  const layer = model.layers.find(({ name }) => name === layerNames.get(group));
  const { objects, findings } = layer ? orderLayer(layer, model) : { objects: [], findings: [] };
  const constructs = new Map(drafts.get(group)?.map(({ manifest, object }) => [manifest.origin, object as ApiObject]));
  return {
    constructs: [...new Set(objects.flatMap(({ origin }) => constructs.get(origin) ?? []))],
    toJson() {
      throwIfInvalid(walk(chart.node.root, { validate: true }));
      const all = [...built, ...findings];
      if (hasErrors(all)) throw new SynthError(all);
      // The caller may change these, and a body shares parts with the props that it was made from.
      return objects.map(
        (object) => new Resolver(chart, { resolved: true }).at([], (object.written ?? object).body) as JsonObject,
      );
    },
  };
}
