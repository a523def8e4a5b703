import { encryptedText, staysPlain } from '../../flux/sops';
import { SUBSTITUTE_KEY, variablesUsed } from '../../flux/substitution';
import { exemptionOf } from '../../flux/substitution-exempt';
import { mapTemplates } from '../../flux/substitution-object';
import { withValue, type JsonObject } from '../../core/json';
import { isEncrypted } from '../../core/manifest';
import { traitsOf } from '../resource/traits';
import { addPatches, change, type Draft } from './draft';

/**
 * Keeps Flux from substituting in decrypted text, by a patch, since a change to the file would break its MAC. A file
 * that may be meant to use variables is left for `substituted-secret` to ask about.
 */
export function exemptEncrypted(
  drafts: readonly Draft[],
  kustomization: Draft,
  isHandWritten: boolean,
  isVariable: (name: string) => boolean,
): void {
  const field = ['metadata', 'annotations', SUBSTITUTE_KEY];
  const exempt = drafts.filter(({ object, manifest }) => {
    const { copiedIn } = traitsOf(object);
    if (!copiedIn) return false;
    const templates = templatesIn(manifest.body);
    const mayBeMeant = isHandWritten || templates.flatMap(variablesUsed).some(isVariable);
    if (copiedIn.substitute ?? mayBeMeant) return false;
    const isAtRisk = templates.length > 0 || encryptedText(manifest) !== undefined;
    return isAtRisk && (!isEncrypted(manifest.body) || staysPlain(manifest.body, field));
  });
  const patches = exempt.map(({ manifest }) => exemptionOf(manifest));
  addPatches(kustomization, patches);
  for (const draft of exempt) change(draft, withValue(draft.manifest.body, field, 'disabled'));
}

function templatesIn(body: JsonObject): string[] {
  const texts: string[] = [];
  mapTemplates(body, (text) => (texts.push(text), text));
  return texts;
}
