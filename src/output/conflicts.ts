import * as path from 'node:path';
import type { Finding } from '../core/finding';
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

/** Folders that would make Flux apply something twice, or that are Flux's own. */
export function* checkFolders(clusters: readonly ClusterBuild[]): Iterable<Finding> {
  const owners = new Map<string, string>();
  const entries = new Map(clusters.map((cluster) => [cluster.path.toLowerCase(), cluster.model.name]));
  for (const { model } of clusters) {
    for (const { name, parent, path: folder, kustomization } of model.layers) {
      if (folder === undefined) continue;
      const owner = parent === undefined ? `cluster ${model.name}` : `layer ${name} of cluster ${model.name}`;
      const refuse = (message: string): Finding => {
        const place = { ...kustomization.origin.locate(), ...(parent !== undefined && { layer: name }) };
        return fileFinding(pathConflict, message, { ...place, cluster: model.name, hint: 'Give it another `path`.' });
      };
      const key = folder.toLowerCase();
      if (owners.has(key)) yield refuse(`The folder ${folder} belongs to both ${owners.get(key)} and ${owner}.`);
      owners.set(key, owner);
      for (let inner = key; inner !== '.'; inner = path.posix.dirname(inner)) {
        const cluster = entries.get(path.posix.dirname(inner));
        if (cluster === undefined) continue;
        if (path.posix.basename(inner) === 'flux-system') yield refuse(`The folder ${folder} is Flux's own.`);
        else if (cluster !== model.name)
          yield refuse(`The folder ${folder} lies in the entry of cluster ${cluster}, which would apply it too.`);
      }
    }
  }
}

/** The same for the entries of clusters that an earlier synth wrote, and that this app does not declare. */
export function* checkOtherEntries(
  { model }: ClusterBuild,
  others: ReadonlyMap<string, ClusterState>,
): Iterable<Finding> {
  for (const [name, { path: entry }] of others) {
    const inner = model.layers.find((layer) => layer.path?.startsWith(`${entry}/`));
    if (!inner) continue;
    const message = `The folder ${inner.path} lies in the entry of cluster ${name}, which would apply it too.`;
    yield fileFinding(pathConflict, message, { cluster: model.name, hint: 'Give it another `path`.' });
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
