import { isEscape } from '../../../flux/substitution-intent';
import { formatField } from '../../../core/json';
import { error, warning, type Rule } from '../rule';
import { analyse, escapeHint } from './substitutions';

export const collapsedDollar: Rule = {
  id: 'collapsed-dollar',
  summary: 'Substitution turns a `$$` that may not be an escape into `$`.',
  *check(cluster, { shared }) {
    for (const object of cluster.objects.all) {
      const fields = object.unmarked?.flatMap(({ field, name }) => (name === undefined ? [field] : []));
      for (const field of new Map(fields?.map((each) => [formatField(each), each])).values())
        yield error(object, 'The layer substitutes variables, so Flux would turn `$$` into `$`.', {
          field,
          hint: escapeHint(object),
        });
    }
    for (const { object, field, text } of shared(analyse).substitutions) {
      // An app has marked each `$$` that it does not mean as an escape.
      if (object.declared) continue;
      const runs = [...text.matchAll(/\$\$+/g)];
      if (runs.every((run) => isEscape(text, run.index, run.index + run[0].length))) continue;
      const message = 'Flux turns each `$$` into `$` when it substitutes, and this one does not look like an escape.';
      yield warning(object, message, { field, hint: escapeHint(object) });
    }
  },
};
