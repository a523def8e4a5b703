import { HELM_RELEASE } from '../../../flux/kinds';
import { formatField, isWithin } from '../../../core/json';
import { warning, type Rule } from '../rule';
import { schemaProblems } from './helm-values';
import { placeOf, unreadIn } from './release-values';

const NO_HINT = "Remove it, or look in the chart's values.yaml and release notes for what has taken its place.";

export const unreadValue: Rule = {
  id: 'unread-value',
  summary: 'A release sets a value that its chart never reads.',
  *check(cluster, { shared }) {
    for (const release of cluster.objects.ofKind(HELM_RELEASE)) {
      const prepared = cluster.charts?.get(release.key);
      if (!prepared) continue;
      const { name, version } = prepared.chart;
      for (const { path, hint = NO_HINT } of unreadIn(prepared)) {
        if (shared(schemaProblems).some(({ object, key }) => object === release && key && isWithin(path, key)))
          continue;
        const { field, from } = placeOf(path, release, cluster);
        const message = `Chart ${name} ${version} never reads the value ${formatField(path)}${from}, so it has no effect.`;
        yield warning(release, message, { field, hint });
      }
    }
  },
};
