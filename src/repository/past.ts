import * as path from 'node:path';
import { isKind } from '../core/identity';
import type { Manifest } from '../core/manifest';
import { commitOf } from '../core/system/commit';
import { askGit, runGit } from '../core/system/git';
import { isInside, toPosix } from '../core/system/paths';
import { readManifests } from '../core/yaml/manifests';

/**
 * An object as its file had it, going back over the commits that changed one of Flux's switches there. The list ends
 * in `created` if it could be followed to the commit that added the object.
 */
export type Past = (object: Manifest) => Iterable<Manifest | 'created'>;

const SWITCH = String.raw`kustomize\.toolkit\.fluxcd\.io/`;
const MAX_COMMITS = 50;

/** The files of a commit that hold each of these words. One search spares a process for each file of a large change. */
function filesWith(root: string, commit: string, ...words: string[]): Set<string> {
  const options = ['-l', '-z', '-F', '--all-match', '--no-full-name', '--no-color', '--no-recurse-submodules'];
  const { stdout } = runGit(root, ['grep', ...options, ...words.flatMap((word) => ['-e', word]), commit, '--', '.']);
  return new Set(
    stdout
      .toString()
      .split('\0')
      .map((name) => name.slice(commit.length + 1)),
  );
}

/** The past of the objects that a commit has below `root`, along the branch that Flux followed. */
export function pastOf(root: string, base: string): Past {
  // The objects that one component gives many layers all have the same past.
  const answers = new Map<string, string>();
  const ask = (...args: string[]): string => {
    const key = JSON.stringify(args);
    if (!answers.has(key)) answers.set(key, askGit(root, args));
    return answers.get(key)!;
  };
  return function* (object) {
    const { id } = object.written ?? object;
    const inFile = (commit: string, file: string): Manifest[] => {
      const { status, stdout } = runGit(root, ['cat-file', 'blob', `${commit}:./${file}`]);
      const all = status === 0 ? readManifests(stdout, file, { dialect: 'kustomize' }).manifests : [];
      const named = all.filter((other) => isKind(other.id, id) && other.id.name === id.name);
      const exact = named.filter((other) => other.id.namespace === id.namespace);
      return exact.length > 0 ? exact : named;
    };

    const start = path.resolve(object.origin.locate()?.file ?? root);
    if (!isInside(root, start)) return;
    let [commit, file] = [base, toPosix(path.relative(root, start))];
    for (let step = 0; step < MAX_COMMITS; step++) {
      const [version, twin] = inFile(commit, file);
      if (!version || twin) return;
      yield version;

      const options = ['-1', '-m', '-s', '--first-parent', '--no-follow', '--no-textconv', '--no-show-signature'];
      const log = ['log', ...options, `-G${SWITCH}`, '--format=%H', commit, '--', `:(literal)${file}`];
      const change = ask(...log).trim();
      if (!change) return;
      const parent = commitOf(root, `${change}^`);
      if (!parent && askGit(root, ['rev-parse', '--is-shallow-repository']).trim() !== 'false') return;
      // It may have come from another file.
      const changed = parent ? ask('diff-tree', '-r', '-z', '--name-only', '--relative', parent, change) : '';
      const likely = parent ? filesWith(root, parent, id.kind, id.name) : undefined;
      const files = [
        file,
        ...changed.split('\0').filter((name) => /\.(?:ya?ml|json)$/.test(name) && likely?.has(name)),
      ];
      const earlier = parent && files.find((name) => inFile(parent, name).length > 0);
      if (!earlier) return yield 'created';
      [commit, file] = [parent, earlier];
    }
  };
}
