import { HELM_RELEASE } from '../../../flux/kinds';
import { isKind } from '../../../core/identity';
import { jsonEquals } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { pairObjects } from '../pairs';
import type { Side } from '../side';
import type { Remarked } from './result';

/** An object of the working tree, and what it was in the base. */
export interface Edit {
  readonly old?: Manifest;
  readonly next: Manifest;
  readonly place: Remarked;
}

/** The same for a HelmRelease, with what its chart gives if that is known wherever the release is. */
export interface ReleaseEdit extends Edit {
  readonly inside?: readonly [old: readonly Manifest[], next: readonly Manifest[]];
}

/** The objects that are new or differ, those in charts too, and all releases. What a side hides is in neither. */
export function editsOf(before: Side, after: Side): { edits: Edit[]; releases: ReleaseEdit[] } {
  const { stayed, moved, added } = pairObjects(before, after);
  const pairs = [...stayed, ...moved, ...added.map((next) => ({ before: undefined, after: next }))];
  const outer = pairs.map(({ before: old, after: { manifest, id, layer } }): Edit => ({
    old: old?.manifest,
    next: manifest,
    place: { object: id, layer: layer.name },
  }));
  const releases = outer
    .filter(({ next }) => isKind(next.id, HELM_RELEASE))
    .map((edit): ReleaseEdit => {
      const old = edit.old ? before.cluster?.releases?.get(edit.old.key)?.objects : [];
      const next = after.cluster?.releases?.get(edit.next.key)?.objects;
      return old && next ? { ...edit, inside: [old, next] } : edit;
    });
  const inner = releases.flatMap(({ place: { object: release, layer }, inside: [olds, nexts] = [[], []] }) => {
    const byKey = new Map(olds.map((old) => [old.key, old]));
    return nexts.map((next): Edit => ({ old: byKey.get(next.key), next, place: { object: next.id, layer, release } }));
  });
  return { edits: [...outer, ...inner].filter(({ old, next }) => !jsonEquals(old?.body, next.body)), releases };
}
