import { BUCKET, GIT_REPOSITORY } from '../../../flux/kinds';
import { formatField } from '../../../core/json';
import { warning, type Rule } from '../rule';
import { chartRequests } from './charts';
import { knownText } from './values';

// buildFromTarballArtifact in https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/controller/helmchart_controller.go
export const ignoredChartVersion: Rule = {
  id: 'ignored-chart-version',
  summary: 'A chart from Git or a bucket has a version, which pins nothing.',
  *check(_, { shared }) {
    for (const { object, spec, sourceKind } of shared(chartRequests)) {
      if (sourceKind !== GIT_REPOSITORY.kind && sourceKind !== BUCKET.kind) continue;
      const field = [...spec, 'version'];
      if ((knownText(object, ...field) ?? '*') === '*') continue;
      yield warning(object, `Flux ignores ${formatField(field)} for a chart from a ${sourceKind}.`, {
        field,
        hint: 'It installs whichever version the source holds, so pin the source instead.',
      });
    }
  },
};
