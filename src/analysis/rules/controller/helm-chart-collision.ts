import { HELM_CHART, HELM_RELEASE } from '../../../flux/kinds';
import { formatId } from '../../../core/identity';
import { stringAt } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { formatOrigin } from '../../../core/origin';
import { error, type Rule } from '../rule';
import { has } from './values';

// GetHelmChartName in https://github.com/fluxcd/helm-controller/blob/v1.5.5/api/v2/helmrelease_types.go
export const helmChartCollision: Rule = {
  id: 'helm-chart-collision',
  summary: 'The HelmChart that Flux makes for a HelmRelease has the name of another.',
  *check({ objects }) {
    const owners = new Map<string, Manifest>(objects.ofKind(HELM_CHART).map((chart) => [chart.key, chart]));
    for (const release of objects.ofKind(HELM_RELEASE)) {
      const { namespace: own, name } = release.id;
      if (own === undefined || !has(release, 'spec', 'chart')) continue;
      const namespace = stringAt(release.body, 'spec', 'chart', 'spec', 'sourceRef', 'namespace') ?? own;
      const chart = formatId({ group: HELM_CHART.group, kind: HELM_CHART.kind, namespace, name: `${own}-${name}` });
      const other = owners.get(chart) ?? release;
      owners.set(chart, other);
      if (other.key === release.key) continue;
      const rival = other.key === chart ? 'that is declared too' : `so it does for ${other.key}`;
      const message = `Flux makes ${chart} for this release, and ${rival} (${formatOrigin(other.origin)}).`;
      yield error(release, `${message}\nEach would overwrite the other's chart.`, {
        field: ['metadata', 'name'],
        hint: 'Rename one of them, or use chartRef.',
      });
    }
  },
};
