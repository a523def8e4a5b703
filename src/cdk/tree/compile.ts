import type { IConstruct } from 'constructs';
import { FluxcdkError } from '../../core/errors';
import { compareText } from '../../core/identity';
import type { AppBuild } from '../../output/build';
import type { BuildSettings } from '../constructs/parts';
import { buildCharts } from './charts-build';
import { buildCluster } from './cluster-build';
import { throwIfInvalid, whileBuilding } from './contents';
import { walk } from './walk';

/** The one pass from a construct tree to the model. Nothing after it knows about constructs. With `only`, it is
 * of that cluster alone. */
export function compile(root: IConstruct, options: BuildSettings, only?: string): AppBuild {
  const whole = walk(root, { validate: true });
  const tree = only === undefined ? whole : { ...whole, charts: [] };
  throwIfInvalid(tree);
  const clusters = tree.clusters.toSorted((a, b) => compareText(a.part.name, b.part.name));
  const twice = clusters.find(({ part }, index) => part.name === clusters[index - 1]?.part.name);
  if (twice) throw new FluxcdkError(`Two clusters are called ${twice.part.name}. Give each an id of its own.`);
  const chosen = clusters.filter(({ part }) => part.name === (only ?? part.name));
  const skipped =
    only === undefined ? undefined : clusters.flatMap(({ part }) => (part.name === only ? [] : part.name));
  return whileBuilding(() => {
    const built = chosen.map((cluster) => buildCluster(cluster, tree, options));
    const charts = buildCharts(tree, options);
    const findings = [...built, charts].flatMap((each) => each.findings);
    return { ...charts, clusters: built, skipped, findings };
  });
}
