import { posix } from 'node:path';
import type { Finding } from '../core/finding';
import { findingsOf } from '../core/rule';
import { KUSTOMIZATION } from '../flux/kinds';
import { tenantProblems, tenantWithoutLockdown } from '../analysis/rules/convergence/tenant-without-lockdown';
import type { ClusterBuild } from './build';
import type { Disk } from './disk';
import { KUSTOMIZATION_FILE } from './layout';

const FLAGS = [/--no-cross-namespace-refs(?!=false)/, /--default-service-account/];

/** `lockdown: true` only says so. Where bootstrap's files are in the entry folder, they have to agree. */
export function* checkLockdown({ model, path }: ClusterBuild, disk: Disk): Iterable<Finding> {
  const folder = posix.join(path, 'flux-system');
  if (!model.lockdown || disk.entryAt(posix.join(folder, 'gotk-components.yaml')) !== 'file') return;
  const problems = tenantProblems(model, `The cluster has lockdown: true, but nothing in ${folder} turns that on`);
  if (problems.length === 0) return;

  const below = (parent: string): string[] =>
    [...disk.list(parent)].flatMap(([name, entry]) =>
      entry.isDirectory() ? below(posix.join(parent, name)) : posix.join(parent, name),
    );
  const texts = [
    ...below(path)
      .filter((file) => /\.(?:ya?ml|json)$/.test(file))
      .map((file) => disk.text(file)?.replace(/^\s*#.*/gm, '') ?? ''),
    ...model.objects
      .ofKind(KUSTOMIZATION)
      .map(({ body }) => JSON.stringify(body.spec, (_, value: unknown) => (typeof value === 'bigint' ? 0 : value))),
  ];
  // The flags may come from a component that lies elsewhere.
  const reachesOut = [path, folder].some((each) =>
    /\.\.\/|:\/\//.test(disk.text(posix.join(each, KUSTOMIZATION_FILE))?.replace(/#.*/g, '') ?? ''),
  );
  // As an item of `args` or a patch's value: the descriptions in Flux's CRDs name the flags too.
  const isSet = (flag: RegExp): boolean =>
    texts.some((text) => new RegExp(`(?:-|value"?:|[[,])\\s*\\\\?["']?${flag.source}`).test(text));
  if (reachesOut || FLAGS.every(isSet)) return;
  yield* findingsOf(problems, tenantWithoutLockdown);
}
