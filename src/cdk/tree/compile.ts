import type { IConstruct } from 'constructs';
import { FluxcdkError } from '../../core/errors';
import { compareText } from '../../core/identity';
import { checkFleet } from '../../analysis/rules';
import type { AppBuild } from '../../output/build';
import { buildCharts } from './charts-build';
import { buildCluster, type BuildOptions } from './cluster-build';
import { throwIfInvalid, whileBuilding } from './contents';
import { walk } from './walk';

/** The one pass from a construct tree to the model. Nothing after it knows about constructs. */
export function compile(root: IConstruct, options: BuildOptions): AppBuild {
  const tree = walk(root, { validate: true });
  throwIfInvalid(tree);
  const clusters = tree.clusters.toSorted((a, b) => compareText(a.part.name, b.part.name));
  const twice = clusters.find(({ part }, index) => part.name === clusters[index - 1]?.part.name);
  if (twice) throw new FluxcdkError(`Two clusters are called ${twice.part.name}. Give each an id of its own.`);
  const build = whileBuilding(() => ({
    clusters: clusters.map((cluster) => {
      return buildCluster(cluster, tree, { ...options, report: options.report.about(cluster.part.name) });
    }),
    ...buildCharts(tree, options),
  }));
  options.report.addAll(checkFleet(build.clusters.map(({ model }) => model)));
  return build;
}
