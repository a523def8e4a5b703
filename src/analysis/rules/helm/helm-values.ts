import { chartInputs, type ChartInput, type ChartTree, type ImportedChartValues } from '../../../flux/chart-values';
import { HELM_RELEASE } from '../../../flux/kinds';
import { messageOf } from '../../../core/errors';
import type { ClusterModel } from '../../../core/fleet';
import { formatField, isObject, isWithin, listAt, stringAt, valueAt } from '../../../core/json';
import type { FieldPath, JsonObject, JsonValue } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { withoutBigints } from '../../../kubernetes/crd-schema';
import { error, warning, type Problem, type Rule } from '../rule';
import { findMismatches, type Mismatch } from './json-schema';
import { VALUES, descriptionOf, placeOf, unreadIn } from './release-values';

/** What further keys in a map could cure. */
const INCOMPLETE = new Set(['required', 'minProperties']);

/** A release's values as far as they can be seen. */
interface Given {
  readonly values: JsonObject;
  readonly unknown: readonly FieldPath[];
  /** The `valuesFrom` that are not among them. */
  readonly unseen: readonly JsonValue[];
  /** Whether there may be further values. */
  readonly hasMore: boolean;
}

/** `key` is the one that the schema does not take. */
type Refusal = Problem & { readonly key?: FieldPath };

export const helmValues: Rule = {
  id: 'helm-values',
  summary: "A release's values, merged over its chart's defaults, break the chart's schema.",
  check: (_, { shared }) => shared(schemaProblems),
};

export function schemaProblems(cluster: ClusterModel): Refusal[] {
  return cluster.objects.ofKind(HELM_RELEASE).flatMap((release) => {
    const inputs = skippedValidations(release) < 2 ? inputsOf(release, cluster) : undefined;
    return inputs ? [...checkRelease(release, cluster, ...inputs)] : [];
  });
}

/** The chart that the release gets comes before the one that was imported for it. */
function inputsOf(release: Manifest, { charts }: ClusterModel): [ChartTree, Given] | undefined {
  const sources = listAt(release.body, 'spec', 'valuesFrom');
  const prepared = charts?.get(release.key);
  if (prepared) {
    const { chart, unknown, isOpen } = prepared;
    const tree = [...chart.files().keys()].some((file) => file.endsWith('values.schema.json')) && descriptionOf(chart);
    const values = withoutBigints(prepared.values) as JsonObject;
    return tree ? [tree, { values, unknown, unseen: isOpen ? sources : [], hasMore: isOpen }] : undefined;
  }
  const imported: ImportedChartValues | undefined = release.chartValues;
  const values = imported && withoutBigints(valueAt(release.body, ...VALUES) ?? {});
  if (!imported || !isObject(values)) return undefined;
  const unknown = (release.unknown ?? []).flatMap((field) => (isWithin(field, VALUES) ? [field.slice(2)] : []));
  const hasMore = sources.length > 0 || listAt(release.body, 'spec', 'chart', 'spec', 'valuesFiles').length > 0;
  const tree = { defaults: imported.defaults(), schema: imported.schema(), subcharts: imported.subcharts?.() ?? [] };
  return [tree, { values, unknown, unseen: sources, hasMore }];
}

function* checkRelease(release: Manifest, cluster: ClusterModel, tree: ChartTree, given: Given): Iterable<Refusal> {
  const seen = new Set<string>();
  for (const input of chartInputs(tree, given.values)) {
    let mismatches: Mismatch[];
    try {
      mismatches = input.chart.schema ? findMismatches(input.chart.schema, input.values) : [];
    } catch (cause) {
      yield warning(release, `The chart's schema cannot be used, so its values are not checked: ${messageOf(cause)}`);
      continue;
    }
    for (const mismatch of mismatches) {
      const problem = judge(release, cluster, given, input, mismatch);
      if (problem && !seen.has(problem.message)) yield problem;
      seen.add(problem?.message ?? '');
    }
  }
}

function skippedValidations({ body }: Manifest): number {
  return ['install', 'upgrade'].filter((action) => valueAt(body, 'spec', action, 'disableSchemaValidation')).length;
}

/** Nothing, when values that cannot be seen here may well put it right. */
function judge(
  release: Manifest,
  cluster: ClusterModel,
  { values, unknown, unseen, hasMore }: Given,
  input: ChartInput,
  mismatch: Mismatch,
): Refusal | undefined {
  const path = [...input.at, ...mismatch.field];
  const isUnknown = (at: FieldPath) => unknown.some((other) => isWithin(at, other) || isWithin(other, at));
  const isAboutKey = /^(?:additional|unevaluated)Properties$/.test(mismatch.keyword);
  if (!isAboutKey && isUnknown(path)) return undefined;

  const own = valueAt(values, ...path);
  if (hasMore && (own === undefined || (own !== null && INCOMPLETE.has(mismatch.keyword)))) return undefined;

  const isChoice = mismatch.choice !== undefined || mismatch.keyword === 'not';
  const choice = [...input.at, ...(mismatch.choice ?? mismatch.field)];
  const isOverridden = unseen.some((source) => {
    const target = stringAt(source, 'targetPath');
    return target !== undefined && target.split(/[.[]/)[0] === path[0];
  });
  const isInDoubt =
    isOverridden ||
    (hasMore && own === null) ||
    (isChoice && (hasMore || isUnknown(choice) || input.chart.schema?.['x-partial'] === true)) ||
    (own === undefined && input.chart.subcharts.some(({ exportsValues }) => exportsValues)) ||
    // Helm before 4.2 kept a default of null, and so saw the key.
    (mismatch.keyword === 'required' &&
      own === undefined &&
      valueAt(input.chart.defaults, ...mismatch.field) === null) ||
    // Helm's idea of an address or a host name differs from ajv's at the edges.
    mismatch.keyword === 'format' ||
    skippedValidations(release) > 0;

  const { field, from } = placeOf(path, release, cluster);
  const subject = path.length === 0 ? 'The map of values' : `The value ${formatField(path)}${from}`;
  const deleted = own === null && mismatch.keyword === 'required' ? ', and null deletes its default' : '';
  const message = `${subject} ${mismatch.complaint}${deleted}. Helm ${isInDoubt ? 'may' : 'would'} refuse the release.`;
  const prepared = isAboutKey ? cluster.charts?.get(release.key) : undefined;
  const unread = prepared && unreadIn(prepared).find((each) => isWithin(each.path, path));
  const hint = mismatch.hint ?? unread?.hint;
  const problem = (isInDoubt ? warning : error)(release, message, { field, hint });
  return isAboutKey ? { ...problem, key: path } : problem;
}
