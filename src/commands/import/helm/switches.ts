import { isObject, valueAt, type JsonObject, type JsonValue } from '../../../core/json';
import type { ChartFiles } from '../../../repository/charts/archive';
import type { Chart } from '../../../repository/charts/description';

type Setting = string | number | boolean;

/** A value that may decide whether a chart installs a CRD. */
export interface Switch {
  readonly path: readonly string[];
  /** What it is unless it is set. */
  readonly initial: Setting;
  /** Something else, to try. */
  readonly other: Setting;
}

const ABOUT_CRDS = /crd|customresource/i;

/** Whether a template may print a CRD, itself or from other files. */
export function mayHoldCrds(file: string, content: Buffer): boolean {
  return (
    ABOUT_CRDS.test(file) ||
    /CustomResourceDefinition|\.Files\.|(?:include|template) "[^"]*crd/i.test(content.toString())
  );
}

function* flagsOf(values: JsonObject, path: readonly string[] = []): Iterable<readonly string[]> {
  for (const [key, value] of Object.entries(values)) {
    if (typeof value === 'boolean') yield [...path, key];
    else if (isObject(value)) yield* flagsOf(value, [...path, key]);
  }
}

/** The values that the conditions of a template read, directly or through a variable. */
function* valuesTestedIn(template: string): Iterable<readonly string[]> {
  for (const [action] of template.matchAll(/\{\{-?\s*(?:if|else if|with|\$\w+\s*:?=)\s[^}]*/g)) {
    for (const [, path = ''] of action.matchAll(/\.Values((?:\.\w+)+)/g)) yield path.split('.').slice(1);
  }
}

function switchOf(path: readonly string[], value: JsonValue | undefined): Switch | undefined {
  if (value === undefined || value === null) return { path, initial: false, other: true };
  if (typeof value === 'boolean') return { path, initial: value, other: !value };
  if (typeof value === 'number') return { path, initial: value, other: value === 0 ? 1 : 0 };
  return typeof value === 'string' ? { path, initial: value, other: value === '' ? 'other' : '' } : undefined;
}

/** The likely switches of a chart and its subcharts. Only helm can tell which of them matter. */
export function findSwitches(root: Chart, files: ChartFiles): Switch[] {
  const switches = new Map<string, Switch>();

  function visit(chart: Chart, at: readonly string[], layers: readonly (JsonValue | undefined)[]): void {
    const defaults = [...layers, chart.defaults];
    const defaultOf = (path: readonly string[], more: JsonValue[] = []) =>
      [...defaults, ...more].map((values) => valueAt(values, ...path)).find((value) => value !== undefined);
    const add = (path: readonly string[], value: JsonValue | undefined): void => {
      const found = switchOf(path, value);
      if (found && !switches.has(path.join('.'))) switches.set(path.join('.'), found);
    };
    const own = [...files].filter(([file]) => file.startsWith(`${chart.folder}templates/`));
    const tested = own
      .filter((entry) => mayHoldCrds(...entry))
      .flatMap(([, text]) => [...valuesTestedIn(text.toString())]);
    const named = [...flagsOf(chart.defaults)].filter((path) => path.some((key) => ABOUT_CRDS.test(key)));
    for (const path of [...named, ...tested]) {
      if (path[0] === 'global') add(path, valueAt(root.defaults, ...path) ?? defaultOf(path));
      else add([...at, ...path], defaultOf(path));
    }

    for (const subchart of chart.subcharts) {
      const inside = [...files].filter(([file]) => file.startsWith(subchart.folder));
      if (!inside.some(([, content]) => content.includes('CustomResourceDefinition'))) continue;
      // A subchart is on unless something says otherwise.
      for (const path of subchart.conditions.map((condition) => condition.trim().split('.'))) {
        add([...at, ...path], defaultOf(path, [{ [subchart.key]: subchart.defaults }]) ?? true);
      }
      for (const tag of subchart.tags) add(['tags', tag], valueAt(root.defaults, 'tags', tag) ?? true);
      visit(
        subchart,
        [...at, subchart.key],
        defaults.map((values) => valueAt(values, subchart.key)),
      );
    }
  }
  visit(root, [], []);
  return [...switches.values()];
}
