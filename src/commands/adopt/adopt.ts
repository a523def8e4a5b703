import * as path from 'node:path';
import { IGNORE_FILE } from '../../flux/ignore';
import { HELM_RELEASE, HELM_REPOSITORY } from '../../flux/kinds';
import { listAt, objectAt, scalarText, stringAt } from '../../core/json';
import { FluxcdkError, UsageError } from '../../core/errors';
import type { Finding } from '../../core/finding';
import { sizeOf, type ClusterModel } from '../../core/fleet';
import { dependencyOnSelf } from '../init/dependency';
import { isOutside } from '../../repository/artifact';
import { findEntries, realPath } from '../../repository/entries';
import { LOCK_FILE } from '../../repository/charts/lock';
import { clampPath, filesBelow, isBelow, nameOf, typeOf, type Files } from '../../repository/files';
import { Kustomize, type BuildCache } from '../../repository/kustomize';
import { OtherRootError } from '../../repository/other-root';
import { filesRead, provenanceOf } from '../../repository/provenance';
import { renderRepository } from '../../analysis/releases/render';
import { readRepository } from '../../repository/read';
import { SourceFiles } from '../../repository/source-file';
import { formatFindings } from '../../core/report/findings';
import { displayPath, isInside, toPosix } from '../../core/system/paths';
import { STATE_FILE } from '../../repository/state-file';
import { loadCrds } from '../../repository/crds';
import { readManifestPaths } from '../../core/yaml/manifests';
import { OBSOLETE_FILE, offersFor, stepsOf } from './advice';
import { keepInGit, refuseUsed, writeOutput } from './output';
import { choosePlaces } from './places';
import { chooseCrds, projectWriter, type Tree } from './project';
import { attemptSwitch } from './proof/attempt';
import { Rehearsal, replacedIn } from './proof/rehearsal';
import type { AdoptOptions, AdoptResult } from './types';

export async function adoptRepository(options: AdoptOptions): Promise<AdoptResult> {
  const { upgrade = false, onProgress = () => {} } = options;
  const output = path.resolve(options.output);
  refuseUsed(output);
  const faults = loadCrds(options.crds ?? []).findings.filter(({ severity }) => severity === 'error');
  if (faults.length > 0) throw new FluxcdkError(`The CRDs cannot be read.\n${formatFindings(faults)}`);

  onProgress('Reading the repository');
  const builds: BuildCache = new Map();
  const reading = await readRepository({ root: options.root, entries: options.entries, builds }).catch(
    (error: unknown) => {
      // No path leads anywhere from the top, so the new ones are to start where the old ones do.
      if (!(error instanceof OtherRootError)) throw error;
      onProgress(`Taking ${displayPath(error.root)} for the root, since the paths of the Kustomizations start there`);
      return readRepository({ root: error.root, entries: options.entries, builds });
    },
  );
  const { root } = reading;
  // What the charts install tells what each release provides, and is not itself adopted.
  const rendered = (await renderRepository(reading)).fleet.clusters;
  const clusters = reading.fleet.clusters.map((cluster, i): ClusterModel => ({
    ...cluster,
    releases: rendered[i]?.releases,
  }));
  const readClusters = async (some: readonly string[], files?: Files): Promise<readonly ClusterModel[]> => {
    const { fleet } = await readRepository({ root, entries: some.map((one) => path.join(root, one)), files, builds });
    return fleet.clusters;
  };
  const entries = clusters.map((cluster) => provenanceOf(cluster).entry);
  const { files: repository } = provenanceOf(clusters[0] as ClusterModel);
  if (typeOf(repository, STATE_FILE))
    throw new FluxcdkError(
      `${displayPath(path.join(root, STATE_FILE))} shows that an app writes this repository already.`,
    );
  refuseSynced(output, root, clusters);

  const places = choosePlaces(clusters, repository);
  const dependency = options.fluxcdk === undefined ? await dependencyOnSelf() : { spec: options.fluxcdk, files: {} };
  const objects = clusters.flatMap((cluster) => cluster.objects.all);
  const crds = chooseCrds([...objects, ...readManifestPaths(options.crds ?? []).manifests], objects, upgrade);
  const writer = projectWriter({ fluxcdk: dependency.spec, root, repository, places, crds });
  const [kustomize, rehearsal] = [new Kustomize(builds), new Rehearsal(repository, root)];
  try {
    const attempt = await attemptSwitch(clusters, {
      kustomize,
      sourceFiles: new SourceFiles((file) => path.join(root, file)),
      layersFolder: places.layers,
      upgrade,
      writer,
      rehearsal,
      onProgress,
      read: () => readClusters(entries, rehearsal.files()),
    });

    // What is still read goes along, so that the project is a whole repository by itself too.
    const switched = rehearsal.files();
    const stillRead = new Set([...filesOf(attempt.after), ...chartFiles(attempt.after, repository)]);
    const general = [...filesBelow(repository, '')].filter((file) => [IGNORE_FILE, LOCK_FILE].includes(nameOf(file)));
    const tree: Tree = new Map([...stillRead, ...general].map((file) => [file, switched.read(file)]));
    for (const [file, content] of [...attempt.files, ...Object.entries(dependency.files)]) tree.set(file, content);
    keepInGit(tree, root, repository);
    // Clusters that are not being adopted may share folders with those that are.
    const before = filesOf(clusters);
    const isPart = (entry: string): boolean => !options.entries?.length && before.some((file) => isBelow(entry, file));
    const otherEntries = findEntries(repository).filter((entry) => !entries.includes(entry) && !isPart(entry));
    if (otherEntries.length > 0) onProgress('Finding the files that other clusters read');
    const others = new Set(otherEntries.length > 0 ? filesOf(await readClusters(otherEntries)) : []);
    const isReplaced = (file: string): boolean =>
      typeOf(repository, file) === 'file' && !Buffer.from(tree.get(file)!).equals(repository.read(file));
    const inTheWay = entries.flatMap(replacedIn).filter((file) => typeOf(repository, file) && !tree.has(file));
    const files = {
      replaced: [...tree.keys()].filter(isReplaced).sort(),
      obsolete: before.filter((file) => !tree.has(file) && !others.has(file) && !inTheWay.includes(file)).sort(),
    };
    if (files.obsolete.length > 0)
      tree.set(OBSOLETE_FILE, files.obsolete.map((file) => `${file.replace(/[\\*?[]/g, '\\$&')}\n`).join(''));
    writeOutput(output, tree);

    const { plans } = attempt;
    const upgrades = {
      changes: plans.flatMap((plan) => plan.upgrades.changes),
      losses: plans.flatMap((plan) => plan.upgrades.losses),
    };
    const shared = files.replaced.filter((file) => others.has(file));
    const differences = [
      ...attempt.differences,
      ...shared.map((file) => ({
        message: `The switch replaces ${file}, which another cluster reads. Adopt that one too.`,
      })),
    ];
    const inOutput = (finding: Finding): Finding =>
      finding.file ? { ...finding, file: displayPath(path.resolve(output, finding.file)) } : finding;
    const warnings = attempt.warnings.filter(({ file = '' }) => !files.obsolete.includes(file));
    const steps = stepsOf(plans, { output, root, layers: places.layers, files, upgrades, inTheWay });
    return {
      proven: differences.length === 0,
      output,
      clusters: clusters.map(sizeOf),
      differences,
      allowed: attempt.allowed,
      carried: plans.flatMap(({ carried }) => carried),
      upgrades,
      // The waivers have moved the lines.
      waived: attempt.waived.map((finding) => inOutput({ ...finding, line: undefined })),
      findings: [...reading.findings, ...warnings.map(inOutput), ...plans.flatMap(offersFor)],
      files,
      steps: differences.length === 0 ? steps : [],
    };
  } finally {
    rehearsal.close();
    await kustomize.close();
  }
}

function refuseSynced(output: string, root: string, clusters: readonly ClusterModel[]): void {
  const real = path.join(realPath(path.dirname(output)), path.basename(output));
  const inRoot = isInside(root, real) ? toPosix(path.relative(root, real)) : undefined;
  const isAround = (folder: string | undefined): boolean =>
    inRoot !== undefined && folder !== undefined && isBelow(folder === '.' ? '' : folder, inRoot);
  const layer = clusters.flatMap(({ layers }) => layers).find(({ path: folder }) => isAround(folder));
  if (layer)
    throw new UsageError(
      `${displayPath(output)} lies in ${layer.path}, which Flux applies. Choose an --output outside the repository.`,
    );
}

/** The charts that releases take from this repository, and their files of values. */
function chartFiles(clusters: readonly ClusterModel[], repository: Files): string[] {
  const specs = clusters
    .flatMap(({ objects }) => objects.ofKind(HELM_RELEASE))
    .map(({ body }) => objectAt(body, 'spec', 'chart', 'spec'))
    .filter((spec) => stringAt(spec, 'sourceRef', 'kind') !== HELM_REPOSITORY.kind);
  const places = specs.flatMap((spec) =>
    [spec?.chart, ...listAt(spec, 'valuesFiles')].map((each) => clampPath(scalarText(each))),
  );
  return [...new Set(places)].flatMap((place) => {
    const type = place === '' ? undefined : typeOf(repository, place);
    return type === 'folder' ? [...filesBelow(repository, place)] : type === 'file' ? place : [];
  });
}

const filesOf = (clusters: readonly ClusterModel[]): string[] =>
  [...new Set(clusters.flatMap(filesRead))].filter((file) => !isOutside(file));
