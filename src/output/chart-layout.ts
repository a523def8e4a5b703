import type { Finding } from '../core/finding';
import { error, findingsOf } from '../core/rule';
import { duplicateObject } from '../analysis/rules/synth';
import type { Manifest } from '../core/manifest';
import { ObjectSet } from '../core/object-set';
import { formatOrigin } from '../core/origin';
import { orderObjects, rankOf } from './order';
import type { ChartBuild, OutputFile } from './build';
import { orderCharts } from './chart-order';
import { objectFileName } from './file-names';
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
): { files: OutputFile[]; findings: Finding[] } {
  const all = charts.flatMap(({ objects }) => objects);
  const findings = [...checkDuplicates(all)];
  const inOrder = (objects: readonly Manifest[]): Manifest[] => {
    const order = sequence(objects);
    findings.push(...order.findings);
    return order.objects;
  };
  const fileOf = (name: string, objects: readonly Manifest[]): OutputFile => {
    return { path: name + extension, content: printer.fileOf(objects), objects };
  };
  const filePerObject = (folder: string, objects: readonly Manifest[]): OutputFile[] => {
    const ordered = inOrder(objects);
    // The rank of its kind keeps a file's name when others come and go. Declared dependencies take exact positions.
    const isByRank =
      !objects.some(({ after }) => after?.length) || orderObjects(objects).every((object, i) => object === ordered[i]);
    return ordered.map((object, index) => {
      const prefix = isByRank ? String(rankOf(object.id)).padStart(2, '0') : position(index, ordered);
      return fileOf(`${folder}${prefix}-${objectFileName(object.id)}`, [object]);
    });
  };

  if (grouping === 'app') return { files: charts.length > 0 ? [fileOf('app', inOrder(all))] : [], findings };
  if (grouping === 'object') return { files: filePerObject('', all), findings };
  const order = orderCharts(charts);
  findings.push(...order.findings);
  const files = order.charts.flatMap(({ name, objects }, index) => {
    const stem = order.matters ? `${position(index, charts)}-${name}` : name;
    return grouping === 'chart' ? [fileOf(stem, inOrder(objects))] : filePerObject(`${stem}/`, objects);
  });
  return { files, findings };
}

function position(index: number, all: readonly unknown[]): string {
  return String(index).padStart(Math.max(4, String(all.length - 1).length), '0');
}

function* checkDuplicates(objects: readonly Manifest[]): Iterable<Finding> {
  for (const [first, ...others] of new ObjectSet(objects).byIdentity()) {
    for (const other of others) {
      const message = `The same object is made at ${formatOrigin(first.origin)} (${first.origin.construct}).`;
      const hint =
        'Remove or rename one. If their charts go to different clusters, make each a Cluster, or waive this.';
      yield* findingsOf([error(other, message, { hint })], duplicateObject);
    }
  }
}
