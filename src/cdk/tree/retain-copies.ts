import { PRUNE_FIELD, retentionOf } from '../../flux/retention';
import { staysPlain } from '../../flux/sops';
import { stringAt, type JsonObject } from '../../core/json';
import { isEncrypted } from '../../core/manifest';
import { traitsOf } from '../resource/traits';
import { addPatches, type Draft } from './draft';
import type { Entry, Group } from './walk';

/** A file that is copied cannot take an annotation, so its layer adds that with a patch. */
export function retainCopies({ entries }: Group, drafts: readonly Draft[], kustomization: Draft): void {
  const retained = new Set<unknown>(entries.flatMap((entry) => (isRetainedCopy(entry) ? entry.object : [])));
  const patched = drafts.filter(({ object, manifest }) => retained.has(object) && !isMarked(manifest.body));
  const patches = patched.map(({ manifest }) => retentionOf(manifest));
  addPatches(kustomization, patches);
}

/** A group's entries, with nothing left to mark on the copies that are marked already or that a patch can mark. */
export function withoutRetainedCopies({ entries, part }: Group): Entry[] {
  return entries.map((entry) => {
    if (!isRetainedCopy(entry)) return entry;
    const body = entry.object.toJson() as JsonObject;
    // Plain text where SOPS expects ciphertext fails to decrypt.
    const takesPatch = part?.is === 'layer' && (!isEncrypted(body) || staysPlain(body, PRUNE_FIELD));
    return takesPatch || isMarked(body) ? { ...entry, inherited: { ...entry.inherited, retained: false } } : entry;
  });
}

function isRetainedCopy({ object, inherited }: Entry): boolean {
  return inherited.retained && traitsOf(object).copiedIn !== undefined;
}

/** The value may be ciphertext, and has no other use than `disabled`. */
function isMarked(body: JsonObject): boolean {
  return /^(?:disabled$|ENC\[)/i.test(stringAt(body, ...PRUNE_FIELD) ?? '');
}
