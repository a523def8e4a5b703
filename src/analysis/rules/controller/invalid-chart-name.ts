import { HELM_REPOSITORY } from '../../../flux/kinds';
import { formatField } from '../../../core/json';
import { error, type Rule } from '../rule';
import { chartRequests } from './charts';
import { knownText } from './values';

// RemoteReference.Validate in https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/helm/chart/builder.go
export const invalidChartName: Rule = {
  id: 'invalid-chart-name',
  summary: 'Flux refuses the name of a chart from a HelmRepository.',
  *check(_, { shared }) {
    for (const { object, spec, sourceKind } of shared(chartRequests)) {
      const field = [...spec, 'chart'];
      const name = knownText(object, ...field);
      if (sourceKind !== HELM_REPOSITORY.kind || name === undefined || /^[a-z0-9-][a-z0-9./-]*$/.test(name)) continue;
      yield error(object, `${formatField(field)} is not a name that a chart from a HelmRepository can have.`, {
        field,
        hint: name.startsWith('.')
          ? 'A path needs a GitRepository or a Bucket as its source.'
          : 'Use lower-case letters, digits, "-", "." and "/". The address and the version have fields of their own.',
      });
    }
  },
};
