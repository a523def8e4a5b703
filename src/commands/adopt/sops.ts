import { isEncrypted } from '../../core/manifest';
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
    const { written } = inFile[0];
    const { namespace, name } = (sourceOf(written)?.document() ?? written).id;
    let id = name;
    for (let count = 2; taken.has(id); count++) id = `${name}-${count}`;
    taken.add(id);
    return { id, copy: `${safeName(...[namespace ?? [], id].flat())}.sops.yaml`, objects: inFile };
  });
}
