import type { Finding } from '../core/finding';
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
  readonly findings: readonly Finding[];
}

/** Runs every rule and lays the files out, all in memory. */
export function review(build: AppBuild, options: ReviewOptions): Layout {
  const printer = new Printer();
  const found: Iterable<Finding>[] = [build.findings];
  const clusters = build.clusters.map((cluster) => {
    const { model, catalog } = cluster;
    const { files, findings } = layOutCluster(cluster, printer);
    found.push(checkCluster(model, catalog, options.rules), findings);
    const objects = orderCluster(model);
    const stream = { path: safeName(model.name) + options.extension, content: printer.fileOf(objects), objects };
    return { build: cluster, files, stream };
  });

  const loose = build.charts.flatMap(({ objects }) => objects);
  if (loose.length > 0) {
    found.push(checkObjects(loose, build.catalog));
    found.push(runRules(options.rules, looseObjects(loose), { catalog: build.catalog }));
  }
  const { files: charts, findings } = layOutCharts(build.charts, options, printer);
  const folders = [...checkFolders(build.clusters)];
  found.push(
    findings,
    folders.length > 0 ? folders : checkFiles(clusters.flatMap(({ files }) => files)),
    checkFiles([...clusters.map(({ stream }) => stream), ...charts]),
  );
  return { clusters, charts, findings: found.flatMap((each) => [...each]) };
}
