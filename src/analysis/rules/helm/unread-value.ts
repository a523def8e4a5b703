import { HELM_RELEASE } from '../../../flux/kinds';
import { formatField, isWithin } from '../../../core/json';
import { warning, type Rule } from '../rule';
import { schemaProblems } from './helm-values';
import { descriptionOf, perChart, placeOf } from './release-values';

const readsOf = perChart((chart) => {
  const description = descriptionOf(chart);
  const reads = require('./chart-reads') as typeof import('./chart-reads');
  return description && reads.readsOf(description, chart.files());
});

export const unreadValue: Rule = {
  id: 'unread-value',
  summary: 'A release sets a value that its chart never reads.',
  *check(cluster, { shared }) {
    for (const release of cluster.objects.ofKind(HELM_RELEASE)) {
      const prepared = cluster.charts?.get(release.key);
      if (!prepared || Object.keys(prepared.values).length === 0) continue;
      const { chart, values } = prepared;
      const [description, reads] = [descriptionOf(chart), readsOf(chart)];
      if (!description || !reads) continue;
      const { findUnread } = require('./unread') as typeof import('./unread');
      for (const { path, hint } of findUnread(values, description, reads)) {
        if (
          shared(schemaProblems).some(
            (refusal) => refusal.object === release && refusal.key && isWithin(path, refusal.key),
          )
        )
          continue;
        const { field, from } = placeOf(path, release, cluster);
        const message = `Chart ${chart.name} ${chart.version} never reads the value ${formatField(path)}${from}, so it has no effect.`;
        yield warning(release, message, { field, hint });
      }
    }
  },
};
