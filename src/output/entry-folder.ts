import * as fs from 'node:fs';
import { posix } from 'node:path';
import type { Finding } from '../core/finding';
import { error, fileFinding, findingsOf } from '../core/rule';
import { foreignFile, ignoredFile, missingResource, unreadEntry } from '../analysis/rules/synth';
import { KUSTOMIZATION_FILES } from '../flux/kustomization-files';
import { FluxcdkError } from '../core/errors';
import { listAt } from '../core/json';
import { ignoredByGit } from '../core/system/git';
import { displayPath } from '../core/system/paths';
import { isRemote } from '../repository/paths';
import { STATE_FILE, filesOf } from '../repository/state-file';
import type { ClusterBuild } from './build';
import type { Changes, ClusterFiles } from './changes';
import { manifestsIn } from './committed';
import type { Disk } from './disk';
import { safeName } from './file-names';
import { KUSTOMIZATION_FILE, MANIFESTS_FILE } from './layout';
import { HEADER } from './text';

/** A listed file that went away would fail the build of the whole entry, so it stays, empty. */
export function withListedFiles(cluster: ClusterFiles, isOwned: (file: string) => boolean, disk: Disk): ClusterFiles {
  const { path: entry } = cluster.build;
  const file = posix.join(entry, MANIFESTS_FILE);
  const name = KUSTOMIZATION_FILES.find((candidate) => disk.list(entry).has(candidate));
  if (name === undefined || cluster.files.some((other) => other.path === file)) return cluster;
  const body = manifestsIn(disk, posix.join(entry, name))?.[0]?.body;
  const listed = [...listAt(body, 'resources'), ...listAt(body, 'bases')];
  const isListed = listed.some((item) => typeof item === 'string' && posix.join(entry, item) === file);
  return isListed && isOwned(file)
    ? { ...cluster, files: [...cluster.files, { path: file, content: HEADER, objects: [] }] }
    : cluster;
}

/** A layer's further `resources` have to be there even below a stand-in root, where a build goes on without them. */
export function* checkListedResources({ model, resources }: ClusterBuild, disk: Disk): Iterable<Finding> {
  for (const { name, path: folder = '', kustomization } of model.layers) {
    for (const entry of resources.get(name) ?? []) {
      const file = disk.absolute(posix.join(folder, entry));
      if (isRemote(entry) || fs.existsSync(file)) continue;
      const message = `Its layer lists ${entry} in \`resources\`, but there is no ${displayPath(file)}.`;
      const hint = "The path starts at the layer's folder.";
      yield* findingsOf([error(kustomization, message, { hint })], missingResource);
    }
  }
}

/** Looks for what is on disk around the tree, and keeps Flux from applying it. */
export function* checkEntryFolder(build: ClusterBuild, disk: Disk): Iterable<Finding> {
  const { name: id } = build.model;
  const isCleaned = build.path === `clusters/${safeName(id)}` && safeName(id) !== id;
  const isBootstrapped = (folder: string): boolean => disk.list(folder).has('flux-system');
  if (isCleaned && !isBootstrapped(build.path) && disk.list('clusters').has(id) && isBootstrapped(`clusters/${id}`)) {
    const message = `The cluster's entry is here, but Flux was bootstrapped in clusters/${id}, and reads that.`;
    const hint = `Move the files there, and give the cluster path: ${JSON.stringify(`clusters/${id}`)}.`;
    yield fileFinding(unreadEntry, message, { severity: 'warning', file: disk.shown(build.path), hint });
  }

  for (const folder of build.model.layers.slice(1).flatMap(({ path }) => path ?? [])) {
    const second = KUSTOMIZATION_FILES.find((name) => name !== KUSTOMIZATION_FILE && disk.list(folder).has(name));
    if (second === undefined) continue;
    const message = `kustomize refuses a folder that has this file beside synth's ${KUSTOMIZATION_FILE}.`;
    const hint = 'Move or delete it, or set another `path`.';
    yield fileFinding(foreignFile, message, { file: disk.shown(posix.join(folder, second)), hint });
  }
}

/** A .gitignore with `secrets/` or `logs` would keep a layer of that name out of the commit, and so from Flux. */
export function* checkGitIgnore({ write, after }: Changes, disk: Disk): Iterable<Finding> {
  const ignored = (files: readonly string[]): string[] => {
    try {
      return ignoredByGit(disk.root, files);
    } catch (failure) {
      // Where git cannot be run, nothing is committed either.
      if (failure instanceof FluxcdkError) return [];
      throw failure;
    }
  };
  const [first, ...others] = write.length > 0 ? ignored([...write.map((file) => file.path), STATE_FILE]) : [];
  if (first === undefined) return;
  // A tree that is ignored as a whole is not meant for git: a test's, or one that is pushed as an OCI artifact.
  const isWhole = ignored(filesOf(after)).length === filesOf(after).length;
  const message = `Git ignores this file${others.length > 0 ? ` and ${others.length} more` : ''}, so a commit would leave it out.`;
  const hint = 'See which line does that with `git check-ignore -v`, or set another `path`.';
  yield fileFinding(ignoredFile, message, { severity: isWhole ? 'warning' : 'error', file: disk.shown(first), hint });
}
