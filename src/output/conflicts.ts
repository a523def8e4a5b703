import * as path from 'node:path';
import type { Finding } from '../core/finding';
import type { Origin } from '../core/origin';
import { fileFinding } from '../core/rule';
import { outputOverlap, pathConflict } from '../analysis/rules/synth';
import type { Settings } from '../repository/settings/settings';
import { displayPath, isInside } from '../core/system/paths';
import type { ClusterState } from '../repository/state-file';
import type { ClusterBuild, OutputFile } from './build';

/** Two files in one place. Case does not count, since it does not on Windows and macOS. */
export function* checkFiles(files: readonly OutputFile[]): Iterable<Finding> {
  const taken = new Map<string, OutputFile>();
  for (const file of files) {
    const other = taken.get(file.path.toLowerCase());
    taken.set(file.path.toLowerCase(), file);
    if (!other) continue;
    const [first, second] = [other, file].map(({ objects: [object] }) => object?.key ?? 'a list of files');
    yield fileFinding(pathConflict, `This file would hold both ${first} and ${second}.`, { file: file.path });
  }
}

/** A folder that Flux applies. An entry has no `layer`, and one that is only on record no `origin`. */
interface Folder {
  readonly folder: string;
  readonly cluster: string;
  readonly layer?: string;
  readonly origin?: Origin;
}

const ownerOf = ({ cluster, layer }: Folder): string =>
  layer === undefined ? `cluster ${cluster}` : `layer ${layer} of cluster ${cluster}`;

/**
 * Folders that would make Flux apply something twice, or that are Flux's own. `others` are the clusters that an earlier
 * synth wrote and this one leaves alone.
 */
export function* checkFolders(
  clusters: readonly ClusterBuild[],
  others: ReadonlyMap<string, ClusterState> = new Map(),
): Iterable<Finding> {
  const folders: Folder[] = [
    ...[...others].flatMap(([cluster, { path: entry, layers }]) => [
      { cluster, folder: entry },
      ...Object.entries(layers).map(([layer, folder]) => ({ cluster, layer, folder })),
    ]),
    ...clusters.flatMap(({ model }) =>
      model.layers.flatMap(({ name, parent, path: folder, kustomization: { origin } }) =>
        folder === undefined
          ? []
          : { cluster: model.name, folder, origin, ...(parent !== undefined && { layer: name }) },
      ),
    ),
  ];
  const refuse = (message: string, ...parties: Folder[]): Finding[] => {
    const own = parties.find(({ origin }) => origin);
    if (!own) return [];
    const place = { ...own.origin!.locate(), ...(own.layer !== undefined && { layer: own.layer }) };
    return [fileFinding(pathConflict, message, { ...place, cluster: own.cluster, hint: 'Give it another `path`.' })];
  };
  const owners = new Map<string, Folder>();
  const entries = new Map(folders.flatMap((one) => (one.layer === undefined ? [[one.folder.toLowerCase(), one]] : [])));
  for (const one of folders) {
    const { folder } = one;
    const key = folder.toLowerCase();
    const first = owners.get(key);
    if (first) yield* refuse(`The folder ${folder} belongs to both ${ownerOf(first)} and ${ownerOf(one)}.`, one);
    owners.set(key, one);
    for (let inner = key; inner !== '.'; inner = path.posix.dirname(inner)) {
      const entry = entries.get(path.posix.dirname(inner));
      if (!entry) continue;
      const message = `The folder ${folder} lies in the entry of cluster ${entry.cluster}, which would apply it too.`;
      if (path.posix.basename(inner) === 'flux-system') yield* refuse(`The folder ${folder} is Flux's own.`, one);
      else if (entry.cluster !== one.cluster) yield* refuse(message, one, entry);
    }
  }
}

export interface Places {
  readonly root: string;
  readonly outdir: string;
  readonly settings: Settings;
  /** The files that the app has read. */
  readonly inputs: ReadonlySet<string>;
}

/** `cdk8s synth` deletes its output folder before the app even starts, so nothing committed may lie in it. */
export function* checkOutputFolder(
  clusters: readonly ClusterBuild[],
  { root, outdir, settings }: Places,
): Iterable<Finding> {
  const outputs = new Set(settings.file ? [path.resolve(settings.folder, settings.output)] : []);
  // An explicit `outdir` is the root as well, which is how tests stay out of the repository.
  if (outdir !== root) outputs.add(outdir);
  const folders = clusters.flatMap(({ model }) =>
    model.layers.flatMap((layer) => (layer.path === undefined ? [] : path.join(root, layer.path))),
  );
  for (const output of outputs) {
    const overlap = folders.find((folder) =>
      folder.startsWith(output) ? isInside(output, folder) : output.startsWith(folder) && isInside(folder, output),
    );
    if (overlap === undefined) continue;
    const message = `The output folder ${displayPath(output)} overlaps ${displayPath(overlap)}, which is committed. \`cdk8s synth\` deletes its output folder.`;
    const hint = "Set `output: dist` in cdk8s.yaml, and leave the app's `root` outside it.";
    yield fileFinding(outputOverlap, message, { ...(settings.file && { file: displayPath(settings.file) }), hint });
  }
}
