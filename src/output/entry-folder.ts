import * as fs from 'node:fs';
import * as path from 'node:path';
import { posix } from 'node:path';
import type { Finding } from '../core/finding';
import { error, fileFinding, findingsOf } from '../core/rule';
import {
  entryDuplicate,
  foreignFile,
  ignoredFile,
  missingResource,
  unlistedFile,
  unreadEntry,
} from '../analysis/rules/synth';
import { sourceIgnore } from '../flux/ignore';
import { KUSTOMIZATION_FILES } from '../flux/kustomization-files';
import { FluxcdkError } from '../core/errors';
import { listAt } from '../core/json';
import type { Manifest } from '../core/manifest';
import { formatOrigin } from '../core/origin';
import { ignoredByGit } from '../core/system/git';
import { displayPath } from '../core/system/paths';
import { STATE_FILE, filesOf } from '../repository/state-file';
import type { ClusterBuild, OutputFile } from './build';
import type { Changes, ClusterFiles } from './changes';
import { manifestsIn } from './committed';
import type { Disk } from './disk';
import { safeName } from './file-names';
import { KUSTOMIZATION_FILE, MANIFESTS_FILE } from './layout';
import { HEADER } from './text';

/** A folder's kustomization file and what it lists. Without one, Flux takes all the YAML that it finds. */
function listIn(disk: Disk, folder: string): { file: string; resources: string[] } | undefined {
  const name = KUSTOMIZATION_FILES.find((candidate) => disk.list(folder).has(candidate));
  if (name === undefined) return undefined;
  const body = manifestsIn(disk, posix.join(folder, name))?.[0]?.body;
  const listed = [...listAt(body, 'resources'), ...listAt(body, 'bases')].filter((item) => typeof item === 'string');
  return {
    file: posix.join(folder, name),
    resources: listed.map((item) => posix.join(folder, item).replace(/\/$/, '')),
  };
}

/** A listed file that went away would fail the build of the whole entry, so it stays, empty. */
export function withListedFiles(cluster: ClusterFiles, owned: readonly string[], disk: Disk): ClusterFiles {
  const file = posix.join(cluster.build.path, MANIFESTS_FILE);
  if (!owned.includes(file) || cluster.files.some((other) => other.path === file)) return cluster;
  if (!listIn(disk, cluster.build.path)?.resources.includes(file)) return cluster;
  return { ...cluster, files: [...cluster.files, { path: file, content: HEADER, objects: [] }] };
}

/** A layer's further `resources` are kept by hand, and one that is not there fails the build of the whole layer. */
export function* checkListedResources({ model, resources }: ClusterBuild, disk: Disk): Iterable<Finding> {
  for (const { name, path: folder = '', kustomization } of model.layers) {
    for (const entry of resources.get(name) ?? []) {
      const { isRemote } = require('../repository/paths') as typeof import('../repository/paths');
      const file = disk.absolute(posix.join(folder, entry));
      if (isRemote(entry) || fs.existsSync(file)) continue;
      const message = `Its layer lists ${entry} in \`resources\`, but there is no ${displayPath(file)}.`;
      yield* findingsOf(
        [error(kustomization, message, { hint: "The path starts at the layer's folder." })],
        missingResource,
      );
    }
  }
}

/** Looks at what else is in the entry folder: it can keep Flux from applying the tree, or make it apply a part twice. */
export function* checkEntryFolder(
  { build, files }: ClusterFiles,
  owned: readonly string[],
  disk: Disk,
): Iterable<Finding> {
  const up = upFrom(build.pathPrefix, disk.root);
  const isIgnored = sourceIgnore(path.resolve(disk.root, ...up));
  const inSource = (file: string): string => (up.length > 0 ? posix.join(build.pathPrefix, file) : file);
  const show = (file: string): string => displayPath(disk.absolute(file));

  const hidden = files.filter((file) => isIgnored(inSource(file.path)));
  if (hidden[0]) {
    const more = hidden.length > 1 ? ` and ${hidden.length - 1} more` : '';
    yield fileFinding(
      ignoredFile,
      `Flux would never see this file${more}: a .sourceignore, or Flux's default ignore list, hides it.`,
      {
        file: show(hidden[0].path),
        hint: `Add \`!/${inSource(hidden[0].path).split('/')[0]}/\` to the .sourceignore, or set another \`path\`.`,
      },
    );
  }

  const { name: id } = build.model;
  const isCleaned = build.path === `clusters/${safeName(id)}` && safeName(id) !== id;
  const isBootstrapped = (folder: string): boolean => disk.list(folder).has('flux-system');
  if (isCleaned && !isBootstrapped(build.path) && disk.list('clusters').has(id) && isBootstrapped(`clusters/${id}`)) {
    yield fileFinding(
      unreadEntry,
      `The cluster's entry is here, but Flux was bootstrapped in clusters/${id}, and reads that.`,
      {
        severity: 'warning',
        file: show(build.path),
        hint: `Move the files there, and give the cluster path: ${JSON.stringify(`clusters/${id}`)}.`,
      },
    );
  }

  const list = listIn(disk, build.path);
  const unlisted = files.filter(
    (file) => posix.dirname(file.path) === build.path && list?.resources.includes(file.path) === false,
  );
  if (list && unlisted.length > 0) {
    const names = unlisted.map((file) => posix.basename(file.path)).join(' and ');
    yield fileFinding(unlistedFile, `Flux builds only what this file lists, and it does not list ${names}.`, {
      file: show(list.file),
      hint: `Add ${names} to its \`resources\`.`,
    });
  }

  for (const { path: folder = '' } of build.model.layers.slice(1)) {
    const second = KUSTOMIZATION_FILES.find((name) => name !== KUSTOMIZATION_FILE && disk.list(folder).has(name));
    if (second === undefined) continue;
    yield fileFinding(
      foreignFile,
      `kustomize refuses a folder that has this file beside synth's ${KUSTOMIZATION_FILE}.`,
      { file: show(posix.join(folder, second)), hint: 'Move or delete it, or set another `path`.' },
    );
  }

  const twice = files.find(
    (file) =>
      !file.path.startsWith(`${build.path}/`) &&
      list?.resources.some((item) => item === file.path || item === posix.dirname(file.path)),
  );
  if (list && twice && build.path !== '.') {
    yield fileFinding(
      entryDuplicate,
      `This file lists what is in ${posix.dirname(twice.path)}, which its own layer applies too.`,
      { file: show(list.file), hint: 'Take that out of its `resources`.' },
    );
  }

  const ours = new Set([...owned, ...files.map((file) => file.path)]);
  const others = appliedFiles(disk, build.path).filter((file) => !ours.has(file) && !isIgnored(inSource(file)));
  for (const [object, other] of duplicatesIn(others, files, disk)) {
    const message = `${formatOrigin(other.origin)} holds this object too, and Flux applies that file from the entry folder.`;
    yield* findingsOf(
      [error(object, message, { hint: 'Delete it there, or take it out of the app.' })],
      entryDuplicate,
    );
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
  yield fileFinding(
    ignoredFile,
    `Git ignores this file${others.length > 0 ? ` and ${others.length} more` : ''}, so a commit would leave it out.`,
    {
      severity: isWhole ? 'warning' : 'error',
      file: displayPath(disk.absolute(first)),
      hint: 'See which line does that with `git check-ignore -v`, or set another `path`.',
    },
  );
}

/** The way up from the root to the source's root, if the prefix describes the folders on disk. */
function upFrom(prefix: string, root: string): string[] {
  const steps = prefix === '.' ? [] : prefix.split('/');
  return root.endsWith(path.sep + steps.join(path.sep)) ? steps.map(() => '..') : [];
}

/** The files that Flux applies from an entry folder. Those outside the root are not followed. */
function appliedFiles(disk: Disk, entry: string): string[] {
  const files: string[] = [];
  const pending = new Set([entry]);
  for (const folder of pending) {
    const listed = listIn(disk, folder)?.resources.filter((item) => !item.startsWith('..') && !item.includes(':'));
    for (const item of listed ?? [...disk.list(folder).keys()].map((name) => posix.join(folder, name))) {
      if (disk.entryAt(item) === 'folder') pending.add(item);
      else if (listed || /\.ya?ml$/.test(item)) files.push(item);
    }
  }
  return files;
}

function* duplicatesIn(
  others: readonly string[],
  files: readonly OutputFile[],
  disk: Disk,
): Iterable<[Manifest, Manifest]> {
  if (others.length === 0) return;
  const objects = new Map(files.flatMap((file) => file.objects.map((object) => [object.key, object])));
  for (const file of others) {
    // Flux's own manifests are half a megabyte. Parse a file only if it has the kind and the name of one of ours.
    const text = disk.text(file) ?? '';
    const words = new Set(
      [...text.matchAll(/\b(?:kind|name)["']?:\s+(?:&\S+\s+)?["']?([\w.:-]+)/g)].map(([, word]) => word),
    );
    const isPlausible =
      /name: \*/.test(text) ||
      text.includes('\0') ||
      [...objects.values()].some(({ id }) => words.has(id.kind) && words.has(id.name));
    for (const other of (isPlausible && manifestsIn(disk, file)) || []) {
      const object = objects.get(other.key);
      if (object) yield [object, other];
    }
  }
}
