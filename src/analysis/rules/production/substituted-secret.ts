import { encryptedText } from '../../../flux/sops';
import { SUBSTITUTE_KEY } from '../../../flux/substitution';
import { isSubstitutionDisabled } from '../../../flux/substitution-object';
import { objectAt } from '../../../core/json';
import { error, warning, type Rule } from '../rule';
import { analyse } from './substitutions';

const MESSAGE =
  'Flux substitutes after it decrypts, so a `$$` or a `${…}` in an encrypted value, such as a password, would change.';
const ANNOTATE = `add the annotation \`${SUBSTITUTE_KEY}: disabled\` with \`sops edit\``;

export const substitutedSecret: Rule = {
  id: 'substituted-secret',
  summary: 'Encrypted text is in a layer that substitutes variables, which may change it.',
  *check(_, { shared }) {
    for (const [{ kustomization, objects }, { runs }] of shared(analyse).variables) {
      if (runs === 'no' || !objectAt(kustomization.body, 'spec', 'decryption')) continue;
      for (const object of objects) {
        // `commonMetadata` comes too late to exempt it.
        const field = isSubstitutionDisabled((object.written ?? object).body) ? undefined : encryptedText(object);
        if (!field) continue;
        const hint = object.declared
          ? `Give the SopsFile \`substitute: false\`, or \`true\` if it uses variables. Where \`false\` is not enough, ${ANNOTATE}.`
          : `Unless it uses variables, ${ANNOTATE}. A Secret's \`data\` is safe too, since it is base64.`;
        yield (object.declared ? error : warning)(object, MESSAGE, { field, hint });
      }
    }
  },
};
