import { checkCluster, checkObjects } from '../analysis/rules';
import type { Rule } from '../analysis/rules/rule';
import { runRules } from '../analysis/rules/run';
import { looseObjects } from '../core/fleet';
import type { AppBuild, OutputFile } from './build';
import type { ClusterFiles } from './changes';
import { layOutCharts, type ChartLayout } from './chart-layout';
import { checkFiles, checkFolders } from './conflicts';
import { safeName } from './file-names';
import { layOutCluster, orderCluster } from './layout';
import type { Report } from './report';
import { Printer } from './text';

export interface ReviewOptions extends ChartLayout {
  /** The user's own. */
  readonly rules: readonly Rule[];
}

/** All that an app would write. */
export interface Layout {
  readonly clusters: readonly (ClusterFiles & { readonly stream: OutputFile })[];
  /** The files of the charts outside any cluster. */
  readonly charts: readonly OutputFile[];
}

/** Runs every rule and lays the files out, all in memory. */
export function review(build: AppBuild, options: ReviewOptions, report: Report): Layout {
  const printer = new Printer();
  const clusters = build.clusters.map((cluster) => {
    const { model, catalog } = cluster;
    report.addAll(checkCluster(model, catalog, options.rules));
    const files = layOutCluster(cluster, printer, report.about(model.name));
    const objects = orderCluster(model);
    const stream = { path: safeName(model.name) + options.extension, content: printer.fileOf(objects), objects };
    return { build: cluster, files, stream };
  });

  const loose = build.charts.flatMap(({ objects }) => objects);
  if (loose.length > 0) {
    report.addAll(checkObjects(loose, build.catalog));
    report.addAll(runRules(options.rules, looseObjects(loose), { catalog: build.catalog }));
  }
  const charts = layOutCharts(build.charts, options, printer, report);

  const count = report.findings.length;
  checkFolders(build.clusters, report);
  if (report.findings.length === count)
    checkFiles(
      clusters.flatMap(({ files }) => files),
      report,
    );
  checkFiles([...clusters.map(({ stream }) => stream), ...charts], report);
  return { clusters, charts };
}
