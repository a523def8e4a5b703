import { countBreaks } from '../../../core/yaml/lines';
import { error, warning, type Rule } from '../rule';
import { analyse, escapeHint, isQuotable } from './substitutions';

export const substitutionSyntax: Rule = {
  id: 'substitution-syntax',
  summary: 'Flux cannot parse a `${…}`, or the YAML that results from it, so the build fails.',
  *check(_, { shared }) {
    for (const substitution of shared(analyse).substitutions) {
      const { object, field, text, outcome, variables } = substitution;
      const report = variables.runs === 'yes' ? error : warning;
      if (outcome.type === 'bad-syntax') {
        const start = /^\$\{[^\s}]{0,40}\}?/.exec(text.slice(outcome.offset))?.[0];
        const subject = isQuotable(substitution) ? `\`${start}\`` : 'a `${`';
        const line = text.includes('\n') ? ` on line ${countBreaks(text, 0, outcome.offset) + 1} of this text` : '';
        const message = `Flux cannot parse ${subject}${line} as a variable, so the build of the whole layer fails.`;
        yield report(object, message, { field, hint: escapeHint(object) });
      } else if (outcome.type === 'bad-yaml') {
        const message =
          'With its variables filled in this is no longer valid YAML, so the build of the whole layer fails.\n' +
          'Flux drops the quotes of the file before it substitutes, so a value such as `*.example.com` or `a: b` breaks it.';
        const hint =
          'Put quotes around the whole field through a variable: `${QUOTE}${NAME}${QUOTE}`, with QUOTE set to `"`.';
        yield report(object, message, { field, hint });
      }
    }
  },
};
