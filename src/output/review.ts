import { analyze, type Project, type Subject } from '../analysis/analyze';
import { withReleases } from '../analysis/releases/render';
import { foreignAutomations } from '../analysis/rules/foreign-automation';
import type { Finding } from '../core/finding';
import { looseObjects, type NotChecked } from '../core/fleet';
import { once } from '../core/stored-kind';
import { IMAGE_POLICY } from '../flux/kinds';
import type { AppSource } from '../repository/app';
import { importedKinds } from '../repository/imports';
import { SETTINGS_FILE, type Settings } from '../repository/settings/settings';
import { runStepsSync, together } from '../repository/steps';
import type { AppBuild, OutputFile } from './build';
import { followMoves, recordOf, type ClusterFiles } from './changes';
import { layOutCharts, type ChartLayout } from './chart-layout';
import { checkFiles, checkFolders } from './conflicts';
import { Disk } from './disk';
import { withListedFiles } from './entry-folder';
import { safeName } from './file-names';
import { layOutCluster, orderCluster } from './layout';
import { listedFiles } from './protect';
import { readBack } from './reading';
import { Revision } from './revision';
import { Printer } from './text';

export interface ReviewOptions extends ChartLayout, Pick<Project, 'own'> {
  readonly root: string;
  readonly sourceAt: (pathPrefix: string) => AppSource;
  readonly settings: Settings;
}

export interface ReviewedCluster extends ClusterFiles {
  readonly stream: OutputFile;
  readonly source: AppSource;
  /** As Flux would build it from the files. */
  readonly applied: Subject;
  /** Some of its releases have been rendered. */
  readonly hasCharts?: boolean;
}

/** All that an app would write. */
export interface Layout extends Pick<AppBuild, 'skipped'> {
  readonly clusters: readonly ReviewedCluster[];
  /** The files of the charts outside any cluster. */
  readonly charts: readonly OutputFile[];
  readonly findings: readonly Finding[];
  readonly notChecked: readonly NotChecked[];
}

/** Lays the files out in memory, and reads each cluster back from them. */
export function layOut(
  build: AppBuild,
  options: ReviewOptions,
): Pick<Layout, 'clusters' | 'charts'> & {
  found: Iterable<Finding>[];
  conflicts: Finding[];
  /** Reads the skipped clusters as they are on disk. */
  neighbours: () => Subject[];
} {
  const { root } = options;
  const [printer, disk] = [new Printer(), new Disk(root)];
  const laidOut = build.clusters.map((cluster) => ({ build: cluster, ...layOutCluster(cluster, printer) }));
  const { files: charts, findings } = layOutCharts(build.charts, options, printer);
  const found: Iterable<Finding>[] = [...laidOut.map((cluster) => cluster.findings), findings];

  const work = new Revision((file) => disk.text(file));
  const owned = once(() => {
    const { state } = work;
    const moved = state && followMoves(state, laidOut, disk);
    return new Set(
      laidOut.flatMap(
        ({ build: { model, path: entry } }) => (moved && recordOf(moved, { ...model, path: entry })?.[1].files) ?? [],
      ),
    );
  });
  // The settings are the one YAML file that every reading comes across, and the state is large.
  const isOwned = (file: string): boolean => file.endsWith('.yaml') && file !== SETTINGS_FILE && owned().has(file);
  // One that a layer lists stays, and synth says so when it comes to remove it.
  const listed = listedFiles(laidOut, disk);
  const isGone = (file: string): boolean => isOwned(file) && !listed.has(disk.absolute(file));
  const trees = laidOut.map((cluster) => withListedFiles(cluster, isOwned, disk));
  const files = trees.flatMap((cluster) => cluster.files);
  const folders = [...checkFolders(build.clusters)];
  const conflicts = folders.length > 0 ? folders : [...checkFiles(files)];

  const readers = new Map(
    [...new Set(build.clusters.map(({ pathPrefix }) => pathPrefix))].map((prefix) => {
      const source = options.sourceAt(prefix);
      return [prefix, { source, read: source.reader(source.workTree(files, isGone)) }];
    }),
  );
  const clusters = trees.map((cluster): ReviewedCluster => {
    const { model, catalog, pathPrefix } = cluster.build;
    const { source, read } = readers.get(pathPrefix)!;
    // Files that overwrite each other make no tree to read.
    const reading = conflicts.length > 0 ? undefined : readBack(cluster, source, read);
    found.push(reading?.findings ?? []);
    const objects = orderCluster(model);
    const stream = { path: safeName(model.name) + options.extension, content: printer.fileOf(objects), objects };
    return { ...cluster, stream, source, applied: reading?.subject ?? { ...model, catalog } };
  });
  const neighbours = (): Subject[] =>
    Object.entries(work.state?.clusters ?? {})
      .filter(([name]) => build.skipped?.includes(name))
      .flatMap(([name, record]) => [...readers.values()].map(({ read }) => read(name, record).cluster));
  return { clusters, charts, found, conflicts, neighbours };
}

/** Checks the files as lint would once they are written. */
export function review(build: AppBuild, options: ReviewOptions): Layout {
  const { settings, own } = options;
  const { clusters, charts, found, conflicts, neighbours } = layOut(build, options);
  const loose = build.charts.flatMap(({ objects }) => objects);
  const steps = together(clusters.map(({ applied }) => withReleases(applied, settings)));
  const rendered = runStepsSync(steps, clusters[0]?.source.builds);
  found.push(...rendered.map((each) => each.findings));
  const subjects = rendered.map(({ cluster }) => cluster);
  if (loose.length > 0) subjects.push({ ...looseObjects(loose), catalog: build.catalog });
  const kinds = subjects.every(({ catalog }) => catalog) ? [] : importedKinds(settings);
  const analysis = analyze(subjects, { ...settings, kinds, own, isPartOfFleet: Boolean(build.skipped?.length) });
  // Tags cross from one cluster to another only by way of a policy that both have.
  if (build.skipped?.length && subjects.some(({ objects }) => objects.ofKind(IMAGE_POLICY).length > 0))
    found.push(foreignAutomations(subjects, neighbours()));
  found.push(conflicts, checkFiles([...clusters.map(({ stream }) => stream), ...charts]));
  return {
    ...analysis,
    clusters: clusters.map((cluster, at) => ({ ...cluster, hasCharts: Boolean(subjects[at]?.releases?.size) })),
    skipped: build.skipped,
    charts,
    findings: [build.findings, analysis.findings, ...found].flatMap((each) => [...each]),
  };
}
