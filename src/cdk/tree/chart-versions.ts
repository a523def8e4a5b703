import { formatKind } from '../../core/identity';
import type { KindDefinition } from '../../core/kind';
import { amended } from '../../core/manifest';
import { skipsCrds } from '../../flux/release';
import type { Pinned } from '../../output/pin-versions';
import { traitsOf } from '../resource/traits';
import { change, type Draft } from './draft';

/** The kinds of a cluster's classes, each as the imported chart that brings it to this cluster defines it. */
export function asChartsDefine(used: Iterable<KindDefinition>, drafts: readonly Draft[]): KindDefinition[] {
  const brought = new Map<string, KindDefinition>();
  for (const { object, manifest } of drafts) {
    const { imported } = traitsOf(object);
    if (imported && !skipsCrds(manifest)) for (const kind of imported.kinds) brought.set(formatKind(kind), kind);
  }
  return [...used].map((kind) => (kind.bundled ? kind : (brought.get(formatKind(kind)) ?? kind)));
}

/** Puts the locked versions in. Gives whether that changed anything. */
export function applyPins(drafts: readonly Draft[], { edits, versions }: Pinned): boolean {
  let isChanged = edits.size > 0;
  for (const draft of drafts) {
    const { origin, body, provides } = draft.manifest;
    if (edits.has(origin)) change(draft, edits.get(origin)!(body));
    const { imported } = traitsOf(draft.object);
    if (!imported?.apis || (versions.get(origin) ?? imported.version) === imported.version) continue;
    // Another version may have dropped a CRD, and its render shows what it does install.
    const own = provides?.slice(imported.apis);
    draft.manifest = amended(draft.manifest, { provides: own?.length ? own : undefined });
    isChanged = true;
  }
  return isChanged;
}
