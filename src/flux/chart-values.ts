import { isObject, objectAt, setKey, valueAt, type JsonObject } from '../core/json';
import type { ChartValues } from '../core/manifest';

/** A chart that another one depends on. */
export interface Subchart {
  /** Where its values stand in its parent's: its alias, or else its name. */
  readonly key: string;
  /** Paths in the parent's values. The first that holds a boolean turns it on or off. */
  readonly conditions: readonly string[];
  readonly tags: readonly string[];
  /** Whether the parent copies values from it, which is not followed here. */
  readonly exportsValues?: boolean;
  readonly defaults: JsonObject;
  readonly schema?: JsonObject;
  readonly subcharts: readonly Subchart[];
}

export type ChartTree = Pick<Subchart, 'defaults' | 'schema' | 'subcharts'>;

/** What an imported chart knows beyond its own defaults and schema. */
export interface ImportedChartValues extends ChartValues {
  subcharts?(): readonly Subchart[];
}

/** The values that one chart of a release is given. */
export interface ChartInput {
  readonly chart: ChartTree;
  /** Where they stand in the release's values. */
  readonly at: readonly string[];
  readonly values: JsonObject;
}

/** Maps merge, and all else replaces. */
export function overlay(under: JsonObject, over: JsonObject): JsonObject {
  const merged = { ...under };
  for (const [key, value] of Object.entries(over)) {
    const earlier = valueAt(under, key);
    setKey(merged, key, isObject(earlier) && isObject(value) ? overlay(earlier, value) : value);
  }
  return merged;
}

function withoutNulls(values: JsonObject): JsonObject {
  const entries = Object.entries(values).filter(([, value]) => value !== null);
  return Object.fromEntries(entries.map(([key, value]) => [key, isObject(value) ? withoutNulls(value) : value]));
}

// A null deletes a default, but stays where there is none to delete.
// coalesceValues in https://github.com/helm/helm/blob/v4.2.0/pkg/chart/common/util/coalesce.go
function coalesce(defaults: JsonObject, given: JsonObject, isRoot = true): JsonObject {
  const merged = withoutNulls(defaults);
  for (const [key, value] of Object.entries(given)) {
    const fallback = valueAt(defaults, key);
    if (value === null && fallback !== undefined && (isRoot || fallback !== null)) delete merged[key];
    else setKey(merged, key, isObject(value) && isObject(fallback) ? coalesce(fallback, value, false) : value);
  }
  return merged;
}

// processDependencyEnabled in https://github.com/helm/helm/blob/v4.2.0/pkg/chart/v2/util/dependencies.go
function isEnabled({ conditions, tags }: Subchart, values: JsonObject, tagValues: JsonObject | undefined): boolean {
  const decided = conditions
    .map((path) => valueAt(values, ...path.split('.')))
    .find((value) => typeof value === 'boolean');
  const states = tags.map((tag) => valueAt(tagValues, tag));
  return decided ?? (states.includes(true) || !states.includes(false));
}

/** What a chart, and then each subchart that is turned on, makes of a release's values. */
export function chartInputs(root: ChartTree, given: JsonObject): ChartInput[] {
  const tags = objectAt(overlay(root.defaults, given), 'tags');
  const inputs: ChartInput[] = [];

  function visit(chart: ChartTree, at: readonly string[], own: JsonObject): JsonObject {
    const withNulls = overlay(chart.defaults, own);
    // Whether a null stays in a subchart's values differs between versions of Helm, so none is blamed there.
    const values = at.length === 0 ? coalesce(chart.defaults, own) : withoutNulls(withNulls);
    inputs.push({ chart, at, values });
    const inherited = Object.fromEntries(chart.subcharts.map(({ key, defaults }) => [key, defaults]));
    for (const subchart of chart.subcharts) {
      if (!isEnabled(subchart, overlay(inherited, withNulls), tags)) continue;
      const passed = overlay(objectAt(withNulls, subchart.key) ?? {}, { global: objectAt(values, 'global') ?? {} });
      setKey(values, subchart.key, visit(subchart, [...at, subchart.key], passed));
    }
    return values;
  }
  visit(root, [], given);
  return inputs;
}
