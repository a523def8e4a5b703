import type { IConstruct } from 'constructs';
import { FluxcdkError } from '../../core/errors';
import { compareText } from '../../core/identity';
import type { AppBuild } from '../../output/build';
import type { BuildSettings } from '../constructs/parts';
import { buildCharts } from './charts-build';
import { buildCluster } from './cluster-build';
import { throwIfInvalid, whileBuilding } from './contents';
import { walk } from './walk';

/** The one pass from a construct tree to the model. Nothing after it knows about constructs. */
export function compile(root: IConstruct, options: BuildSettings): AppBuild {
  const tree = walk(root, { validate: true });
  throwIfInvalid(tree);
  const clusters = tree.clusters.toSorted((a, b) => compareText(a.part.name, b.part.name));
  const twice = clusters.find(({ part }, index) => part.name === clusters[index - 1]?.part.name);
  if (twice) throw new FluxcdkError(`Two clusters are called ${twice.part.name}. Give each an id of its own.`);
  return whileBuilding(() => {
    const built = clusters.map((cluster) => buildCluster(cluster, tree, options));
    const charts = buildCharts(tree, options);
    const findings = [...built, charts].flatMap((each) => each.findings);
    return { ...charts, clusters: built, findings };
  });
}
