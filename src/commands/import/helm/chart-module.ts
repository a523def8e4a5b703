import * as path from 'node:path';
import type { ChartTree } from '../../../flux/chart-values';
import { FluxcdkError } from '../../../core/errors';
import { parseJson, type JsonObject } from '../../../core/json';
import type { KindDefinition } from '../../../core/kind';
import type { ChartLocation, StoredChart } from '../../../cdk/resource/chart-definition';
import { displayPath, toPosix } from '../../../core/system/paths';
import { printDeclarations, type Declaration } from '../declarations';
import { withoutDescriptions } from '../descriptions';
import { storeKind } from '../store';
import { HEADER } from '../header';
import { Names, docComment, docText, literal, pascalCase, prose } from '../text';
import { withoutNotes } from '../../../repository/charts/bundle-schema';
import type { Chart } from '../../../repository/charts/description';
import { withoutVersion } from './reference';
import { ValueTypes } from './value-types';

export interface ImportedChart extends Chart, StoredChart {
  /** For a chart with no `location`: the absolute path or the URL of its folder or archive. */
  readonly source?: string;
  /** Its own CRDs. */
  readonly kinds?: readonly KindDefinition[];
  /** The other versions of it that clusters have. */
  readonly others?: readonly Chart[];
}

const FACTS_LINE = /^ {2}(\{"name":.*\}),\r?$/m;
const SOURCE_LINE = /^\/\/ Source: (".*")\r?$/m;

/** The chart's module below the output folder, without its extension. */
export function chartModuleOf({ name }: ImportedChart): string {
  const safe = name.toLowerCase().replace(/[^a-z0-9_-]/g, '-');
  return `charts/${safe.replace(/^(?:con|prn|aux|nul|com\d|lpt\d)$/, '$&_')}`;
}

export function formatChartLocation(location: ChartLocation): string {
  if (typeof location === 'string') return location;
  return 'git' in location ? `${location.git}/${location.path}` : `${location.repository}/${location.name}`;
}

/** A chart's source as its module names it. A path starts at the module, so that it is the same in every checkout. */
function sourceIn(file: string, { source }: ImportedChart): string | undefined {
  return source && path.isAbsolute(source) ? toPosix(path.relative(path.dirname(file), source)) : source;
}

function parsed<Value>(line: RegExp, code: string): Value | undefined {
  return parseJson(line.exec(code)?.[1] ?? '') as Value | undefined;
}

/**
 * A chart may replace another version of itself, but not somebody else's chart of the same name. A module from 0.1.0
 * does not name the source of a local chart, so there only one that `cdk8s.yaml` lists counts as the same.
 */
export function checkSameChart(chart: ImportedChart, file: string, code: string, isListed: boolean): void {
  const refuse = (problem: string): never => {
    throw new FluxcdkError(
      `${displayPath(file)} ${problem}. ` +
        'To replace it, delete that file and its entry in cdk8s.yaml. To have both, import this one with --output.',
    );
  };
  const earlier = parsed<StoredChart>(FACTS_LINE, code) ?? refuse('was changed, so it no longer shows its chart');
  const fresh = sourceIn(file, chart);
  const source = parsed<string>(SOURCE_LINE, code) ?? (isListed ? fresh : undefined);
  const describe = ({ name, location }: StoredChart, from: string | undefined): string => {
    if (location) return formatChartLocation(location);
    if (from === undefined) return `a local chart ${name}`;
    return `${name} from ${withoutVersion(from.includes('://') ? from : displayPath(path.resolve(file, '..', from)))}`;
  };
  const [theirs, ours] = [describe(earlier, source), describe(chart, fresh)];
  if (theirs !== ours) refuse(`describes ${theirs}, not ${ours}`);
}

function treeOf({ defaults, schema, subcharts }: Chart): ChartTree {
  return {
    defaults,
    schema: schema && (withoutNotes(schema) as JsonObject),
    subcharts: subcharts.map((subchart) => {
      const { key, conditions, tags, exportsValues } = subchart;
      return { key, conditions, tags, exportsValues, ...treeOf(subchart) };
    }),
  };
}

export function printChartModule(chart: ImportedChart, file: string, descriptions: boolean): string {
  const { name, version, location, apis, others = [] } = chart;
  const stem = pascalCase(name).replace(/^(?![A-Z])/, 'Helm');
  const names = new Names();
  const values = names.claim(`${stem}Values`);
  const declarations: Declaration[] = [];
  const origin = chart.schema ? "the chart's `values.schema.json`" : "the defaults in the chart's `values.yaml`";
  const versions = [chart, ...others].map((each) => each.version).join(' or ');
  const scope = others.length > 0 && prose(`It takes the values of ${versions}. Synth holds each cluster to its own.`);
  new ValueTypes([chart, ...others], names, declarations, descriptions).declareRoot(
    values,
    docText([`From ${origin}.`, scope || undefined]),
  );
  const kinds = withoutDescriptions(chart.kinds ?? []).map((kind) =>
    storeKind(kind, (schema) => JSON.stringify(schema)),
  );

  const summary = descriptions && chart.description ? prose(chart.description) : undefined;
  const doc = docText([summary, prose(`Chart ${name} ${version}, for the \`chart\` of a HelmApp.`)]);
  const definition = `${docComment(doc)}// prettier-ignore
export const ${stem.charAt(0).toLowerCase()}${stem.slice(1)}Chart = fluxcdk.defineChart<${values}>(
  ${literal({ name, version, location, apis })},
  ${literal(JSON.stringify(treeOf(chart)))},${kinds.length > 0 ? `\n  ${literal(kinds)},` : ''}
);`;
  const source = sourceIn(file, chart);
  const header = source === undefined ? HEADER : `${HEADER}\n// Source: ${literal(source)}`;
  const blocks = [`${header}\nimport * as fluxcdk from "fluxcdk/resource";`, definition];
  return `${[...blocks, ...printDeclarations(declarations)].join('\n\n')}\n`;
}
