import { variablesUsed } from '../../../flux/substitution';
import { isSubstitutionDisabled } from '../../../flux/substitution-object';
import { sourceOf } from '../../../repository/origin';
import { dataEntries } from '../production/ciphertext';
import { analyse } from '../production/substitutions';
import { warning, type Rule } from '../rule';

// Flux substitutes in what kustomize has built: `build` in https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/internal/controller/kustomization_controller.go
export const encodedVariable: Rule = {
  id: 'encoded-variable',
  summary: "A variable is in base64 in a Secret's `data`, where Flux cannot substitute it.",
  *check(_, { shared }) {
    for (const [layer, { runs, defined, inherited, open }] of shared(analyse).variables) {
      for (const object of runs === 'no' ? [] : layer.objects) {
        if (isSubstitutionDisabled((object.written ?? object).body)) continue;
        for (const { field, written, content } of dataEntries(object)) {
          if (content === written) continue;
          // Encoding is also the way to keep a script's own variables from Flux, so any other name has to stand alone.
          const name = variablesUsed(content).find((used) => defined.has(used) || inherited.has(used));
          if (name === undefined && !(open && /^\$\{[A-Za-z_]\w*\}$/.test(content.trim()))) continue;
          const encoder = sourceOf(object)?.generatedFrom ? 'The secretGenerator encodes' : 'Its file encodes';
          const message = `${encoder} \${${name ?? '…'}} before Flux substitutes, so the Secret holds that text and not the variable's value.`;
          yield warning(object, message, {
            field,
            hint: 'Write the Secret as a manifest, with this entry under stringData.',
          });
        }
      }
    }
  },
};
