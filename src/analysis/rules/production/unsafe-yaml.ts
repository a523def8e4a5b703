import { SUBSTITUTE_KEY } from '../../../flux/substitution';
import { isSubstitutionDisabled } from '../../../flux/substitution-object';
import { findUnsafe, findUnsafeToSubstitute } from '../../../core/yaml/unsafe';
import { error, type Rule } from '../rule';
import { analyse } from './substitutions';

const CHANGE_IT =
  "Flux builds each layer with kustomize. Change it, or store it as base64, as in a ConfigMap's `binaryData`.";
const OPT_OUT = `Change it, or annotate the object with \`${SUBSTITUTE_KEY}: disabled\`.`;

export const unsafeYaml: Rule = {
  id: 'unsafe-yaml',
  summary: "Flux's build corrupts or rejects a key or a value, however it is quoted.",
  *check(_, { shared }) {
    for (const [layer, { runs }] of shared(analyse).variables) {
      for (const object of layer.objects) {
        const { body } = object.written ?? object;
        // A repository's objects have been through kustomize already.
        for (const { field, reason } of object.declared ? findUnsafe(body) : []) {
          yield error(object, reason, { field, hint: CHANGE_IT });
        }
        if (runs !== 'yes' || isSubstitutionDisabled(body)) continue;
        for (const { field, reason } of findUnsafeToSubstitute(object.body))
          yield error(object, reason, { field, hint: OPT_OUT });
      }
    }
  },
};
