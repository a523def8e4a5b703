import { chartInputs, type ChartInput, type ImportedChartValues } from '../../../flux/chart-values';
import { HELM_RELEASE } from '../../../flux/kinds';
import { messageOf } from '../../../core/errors';
import { formatField, isObject, listAt, stringAt, valueAt, type JsonObject } from '../../../core/json';
import { isUnknown, type Manifest } from '../../../core/manifest';
import { withoutBigints } from '../../../kubernetes/crd-schema';
import { error, warning, type Problem, type Rule } from '../rule';
import { findMismatches, type Mismatch } from './json-schema';

const VALUES = ['spec', 'values'];

/** What further keys in a map could cure. */
const INCOMPLETE = new Set(['required', 'minProperties']);

export const helmValues: Rule = {
  id: 'helm-values',
  summary: "A release's values, merged over its chart's defaults, break the chart's schema.",
  *check(cluster) {
    for (const release of cluster.objects.ofKind(HELM_RELEASE)) {
      if (release.chartValues) yield* checkRelease(release, release.chartValues);
    }
  },
};

function* checkRelease(release: Manifest, chart: ImportedChartValues): Iterable<Problem> {
  const given = withoutBigints(valueAt(release.body, ...VALUES) ?? {});
  if (!isObject(given) || skippedValidations(release) === 2) return;

  const tree = { defaults: chart.defaults(), schema: chart.schema(), subcharts: chart.subcharts?.() ?? [] };
  const seen = new Set<string>();
  for (const input of chartInputs(tree, given)) {
    let mismatches: Mismatch[];
    try {
      mismatches = input.chart.schema ? findMismatches(input.chart.schema, input.values) : [];
    } catch (cause) {
      yield warning(release, `The chart's schema cannot be used, so its values are not checked: ${messageOf(cause)}`);
      continue;
    }
    for (const mismatch of mismatches) {
      const problem = judge(release, given, input, mismatch);
      if (problem && !seen.has(problem.message)) yield problem;
      seen.add(problem?.message ?? '');
    }
  }
}

function skippedValidations({ body }: Manifest): number {
  return ['install', 'upgrade'].filter((action) => valueAt(body, 'spec', action, 'disableSchemaValidation')).length;
}

/** Nothing, when values that cannot be seen here may well put it right. */
function judge(release: Manifest, given: JsonObject, input: ChartInput, mismatch: Mismatch): Problem | undefined {
  const path = [...input.at, ...mismatch.field];
  const field = [...VALUES, ...path];
  const isAboutKey = /^(?:additional|unevaluated)Properties$/.test(mismatch.keyword);
  if (!isAboutKey && isUnknown(release, field)) return undefined;

  const sources = listAt(release.body, 'spec', 'valuesFrom');
  const hasMore = sources.length > 0 || listAt(release.body, 'spec', 'chart', 'spec', 'valuesFiles').length > 0;
  const own = valueAt(given, ...path);
  if (hasMore && (own === undefined || (own !== null && INCOMPLETE.has(mismatch.keyword)))) return undefined;

  const isChoice = mismatch.choice !== undefined || mismatch.keyword === 'not';
  const choice = [...VALUES, ...input.at, ...(mismatch.choice ?? mismatch.field)];
  const isOverridden = sources.some((source) => {
    const target = stringAt(source, 'targetPath');
    return target !== undefined && target.split(/[.[]/)[0] === path[0];
  });
  const isInDoubt =
    isOverridden ||
    (hasMore && own === null) ||
    (isChoice && (hasMore || isUnknown(release, choice) || input.chart.schema?.['x-partial'] === true)) ||
    (own === undefined && input.chart.subcharts.some(({ exportsValues }) => exportsValues)) ||
    // Helm before 4.2 kept a default of null, and so saw the key.
    (mismatch.keyword === 'required' &&
      own === undefined &&
      valueAt(input.chart.defaults, ...mismatch.field) === null) ||
    // Helm's idea of an address or a host name differs from ajv's at the edges.
    mismatch.keyword === 'format' ||
    skippedValidations(release) > 0;

  const subject = path.length === 0 ? 'The map of values' : `The value ${formatField(path)}`;
  const deleted = own === null && mismatch.keyword === 'required' ? ', and null deletes its default' : '';
  const message = `${subject} ${mismatch.complaint}${deleted}. Helm ${isInDoubt ? 'may' : 'would'} refuse the release.`;
  return (isInDoubt ? warning : error)(release, message, { field, hint: mismatch.hint });
}
