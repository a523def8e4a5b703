import { isEncrypted, type Manifest } from '../../core/manifest';
import { groupBy } from '../../core/object-set';
import { sourceOf } from '../../repository/origin';
import { safeName } from '../../output/file-names';
import type { Adopted } from './plan/model';

export interface SopsSource {
  /** The id of its construct. */
  readonly id: string;
  /** The name that synth gives its copy. */
  readonly copy: string;
  readonly objects: readonly [Adopted, ...Adopted[]];
}

/** The encrypted files among a layer's objects. */
export function sopsFilesOf(objects: readonly Adopted[]): SopsSource[] {
  const encrypted = objects.filter(({ written }) => isEncrypted(written.body));
  const taken = new Set<string>();
  const files = groupBy(encrypted, ({ written }) => sourceOf(written)?.file ?? written.origin.locate()?.file ?? '');
  return [...files.values()].map((inFile) => {
    // kustomize reorders objects, and the copy is named after the first in the file.
    const documents = inFile.map(({ written }) => sourceOf(written)?.document() ?? written);
    const [first] = documents.sort((a, b) => (a.origin.locate()?.line ?? 0) - (b.origin.locate()?.line ?? 0));
    const { namespace, name } = (first as Manifest).id;
    let id = name;
    for (let count = 2; taken.has(id); count++) id = `${name}-${count}`;
    taken.add(id);
    return { id, copy: `${safeName(...[namespace ?? [], id].flat())}.sops.yaml`, objects: inFile };
  });
}
