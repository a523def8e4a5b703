import type { Manifest } from '../core/manifest';
import { ObjectSet } from '../core/object-set';
import { formatOrigin } from '../core/origin';
import { orderObjects, rankOf } from './order';
import { error } from '../analysis/rules/rule';
import type { ChartBuild, OutputFile } from './build';
import { orderCharts } from './chart-order';
import { objectFileName } from './file-names';
import type { Report } from './report';
import { sequence } from './sequence';
import type { Printer } from './text';

/** cdk8s's four `YamlOutputType`s. */
export type Grouping = 'app' | 'chart' | 'object' | 'chart-folder';

export interface ChartLayout {
  readonly grouping: Grouping;
  readonly extension: string;
}

/** The files of the charts outside any cluster. Applying them in the order of their names works. */
export function layOutCharts(
  charts: readonly ChartBuild[],
  { grouping, extension }: ChartLayout,
  printer: Printer,
  report: Report,
): OutputFile[] {
  const all = charts.flatMap(({ objects }) => objects);
  reportDuplicates(all, report);
  const fileOf = (name: string, objects: readonly Manifest[]): OutputFile => {
    return { path: name + extension, content: printer.fileOf(objects), objects };
  };
  const filePerObject = (folder: string, objects: readonly Manifest[]): OutputFile[] => {
    const ordered = sequence(objects, report);
    // The rank of its kind keeps a file's name when others come and go. Declared dependencies take exact positions.
    const isByRank =
      !objects.some(({ after }) => after?.length) || orderObjects(objects).every((object, i) => object === ordered[i]);
    return ordered.map((object, index) => {
      const prefix = isByRank ? String(rankOf(object.id)).padStart(2, '0') : position(index, ordered);
      return fileOf(`${folder}${prefix}-${objectFileName(object.id)}`, [object]);
    });
  };

  if (grouping === 'app') return charts.length > 0 ? [fileOf('app', sequence(all, report))] : [];
  if (grouping === 'object') return filePerObject('', all);
  const order = orderCharts(charts, report);
  return order.charts.flatMap(({ name, objects }, index) => {
    const stem = order.matters ? `${position(index, charts)}-${name}` : name;
    return grouping === 'chart' ? [fileOf(stem, sequence(objects, report))] : filePerObject(`${stem}/`, objects);
  });
}

function position(index: number, all: readonly unknown[]): string {
  return String(index).padStart(Math.max(4, String(all.length - 1).length), '0');
}

function reportDuplicates(objects: readonly Manifest[], report: Report): void {
  for (const [first, ...others] of new ObjectSet(objects).byIdentity()) {
    for (const other of others) {
      const message = `The same object is made at ${formatOrigin(first.origin)} (${first.origin.construct}).`;
      const hint =
        'Remove or rename one. If their charts go to different clusters, make each a Cluster, or waive this.';
      report.add('duplicate-object', error(other, message, { hint }));
    }
  }
}
