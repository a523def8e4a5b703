import type { Subchart } from '../../flux/chart-values';
import type { GroupKind } from '../../core/identity';
import type { JsonObject } from '../../core/json';
import type { KindDefinition } from '../../core/kind';
import { defineKind, once, type StoredKind } from '../../core/stored-kind';
import type { Provided } from './provided';

/** An `oci://` URL, a chart in a Helm repository, or a folder in a Git repository. */
export type ChartLocation =
  string | { readonly repository: string; readonly name: string } | { readonly git: string; readonly path: string };

/** A chart as `fluxcdk import helm:<chart>` describes it. */
export interface ChartDefinition<Values extends object = object> {
  readonly name: string;
  readonly version: string;
  /** Where Flux fetches it. A chart that was imported from a folder or an archive has none. */
  readonly location?: ChartLocation;
  /** The APIs that the chart installs when it is given these values. */
  provides(values: Values): readonly Provided[];
  /** The chart's `values.yaml`. */
  defaults(): JsonObject;
  /** Its `values.schema.json`, as one document. */
  schema(): JsonObject | undefined;
  /** The charts that it depends on, each with its own defaults and schema. */
  subcharts?(): readonly Subchart[];
  /** Its CRDs, as this version has them. */
  readonly kinds?: readonly KindDefinition[];
}

/** A value that must be set in a certain way for a chart to install a CRD. */
export interface ValueCondition {
  readonly path: readonly string[];
  /** `false` also stands for a value that null has deleted. */
  readonly equals: string | number | boolean;
  /** Whether it holds when the value is left to the chart. */
  readonly byDefault: boolean;
}

/** Kinds that a chart installs when all the conditions of any one of the lists hold. */
export interface ChartApis {
  readonly kinds: readonly GroupKind[];
  readonly when: readonly (readonly ValueCondition[])[];
}

/** A chart as its generated module holds it. */
export interface StoredChart extends Pick<ChartDefinition, 'name' | 'version' | 'location'> {
  readonly apis: readonly ChartApis[];
}

function holds({ path, equals, byDefault }: ValueCondition, values: unknown): boolean {
  let value = values;
  for (const step of path) {
    if (value === undefined || value === null) break;
    value = (value as Record<string, unknown>)[step];
  }
  return value === undefined ? byDefault : (value ?? false) === equals;
}

/** For generated modules. `tree` is the JSON of the chart's defaults, schema and subcharts, parsed on first use. */
export function defineChart<Values extends object>(
  { apis, ...facts }: StoredChart,
  tree: string,
  kinds: readonly StoredKind[] = [],
): ChartDefinition<Values> {
  const parsed = once(() => JSON.parse(tree) as Pick<Subchart, 'defaults' | 'schema' | 'subcharts'>);
  return {
    ...facts,
    kinds: kinds.map((kind) => defineKind(kind, JSON.parse)),
    provides: (values) =>
      apis
        .filter(({ when }) => when.some((conditions) => conditions.every((condition) => holds(condition, values))))
        .flatMap((api) => api.kinds),
    defaults: () => parsed().defaults,
    schema: () => parsed().schema,
    subcharts: () => parsed().subcharts,
  };
}
