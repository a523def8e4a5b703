import { isVariableName } from '../../../flux/substitution';
import { isSubstitutionDisabled } from '../../../flux/substitution-object';
import { error, type Rule } from '../rule';
import { analyse } from './substitutions';

export const variableName: Rule = {
  id: 'variable-name',
  summary: 'A post-build variable has a name that Flux rejects.',
  *check(_, { shared }) {
    const reported = new Set<string>();
    for (const [layer, { defined }] of shared(analyse).variables) {
      // Flux looks at the names only when it has an object to substitute in.
      if (layer.objects.every(({ body }) => isSubstitutionDisabled(body))) continue;
      for (const [name, { source, field }] of defined) {
        if (isVariableName(name) || reported.has(`${source.key} ${name}`)) continue;
        reported.add(`${source.key} ${name}`);
        const message = `${JSON.stringify(name)} is no valid name for a variable, so the build of layer ${layer.name} fails, even if nothing uses it.`;
        yield error(source, message, { field, hint: 'Use only ASCII letters, digits and `_`, and no digit first.' });
      }
    }
  },
};
