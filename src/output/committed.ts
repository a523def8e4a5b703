import { hasErrors } from '../core/finding';
import type { Manifest } from '../core/manifest';
import { readManifests } from '../core/yaml/manifests';
import type { Disk } from './disk';

const parsed = new WeakMap<Buffer, readonly Manifest[] | undefined>();

/** The objects in a file of the tree as it is now. A file that is missing or broken gives no result. */
export function manifestsIn(disk: Disk, file: string): readonly Manifest[] | undefined {
  const content = disk.read(file);
  if (!content) return undefined;
  if (!parsed.has(content)) {
    const { manifests, findings } = readManifests(content, disk.shown(file), { dialect: 'kustomize' });
    parsed.set(content, hasErrors(findings) ? undefined : manifests);
  }
  return parsed.get(content);
}
