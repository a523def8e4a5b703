import { CHART_CONTENT } from '../../../flux/chart-source';
import { HELM_RELEASE, OCI_REPOSITORY } from '../../../flux/kinds';
import { stringAt } from '../../../core/json';
import { warning, type Rule } from '../rule';
import { has, targetOf } from './values';

// selectLayer in https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/controller/ocirepository_controller.go
export const chartLayer: Rule = {
  id: 'chart-layer',
  summary: "A chart's OCIRepository selects no layer, so Flux takes the first, which may be the chart's signature.",
  *check(cluster) {
    const sources = cluster.objects
      .ofKind(HELM_RELEASE)
      .filter(({ body }) => stringAt(body, 'spec', 'chartRef', 'kind') === OCI_REPOSITORY.kind)
      .flatMap((release) => targetOf(cluster, release, OCI_REPOSITORY, 'spec', 'chartRef') ?? []);
    for (const source of new Set(sources)) {
      if (has(source, 'spec', 'layerSelector', 'mediaType')) continue;
      const message =
        "With no layerSelector, Flux takes the artifact's first layer. In a signed chart that may be the provenance file, so any new version may fail.";
      const problem = warning(source, message, {
        field: ['spec'],
        hint: `For a chart from \`helm push\`, set spec.layerSelector to { mediaType: ${CHART_CONTENT}, operation: copy }.`,
      });
      yield { ...problem, facts: { converges: true } };
    }
  },
};
