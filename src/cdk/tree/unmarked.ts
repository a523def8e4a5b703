import { dollarsIn, expressionsOf, isVariableName } from '../../flux/substitution';
import { isEscape, ownNames } from '../../flux/substitution-intent';
import { mapTemplates } from '../../flux/substitution-object';
import { isDefault, type Expression } from '../../flux/substitution-parse';
import { CRD, isKind } from '../../core/identity';
import type { FieldPath } from '../../core/json';
import { literal, mapUnmarked } from '../resource/marks';
import { traitsOf } from '../resource/traits';
import { collapsedDollar } from '../../analysis/rules/production/collapsed-dollar';
import { change, type Draft } from './draft';

export interface Guard {
  /**
   * Whether the layer has its variables from `variables()` and `variablesFrom()`. Otherwise its `postBuild` is written
   * by hand, as in an adopted repository, and so are its escapes and defaults.
   */
  readonly isDeclared: boolean;
  readonly isVariable: (name: string) => boolean;
  /** The fields to look at. */
  readonly covers?: (field: FieldPath) => boolean;
}

/**
 * Goes through the text that Flux would change although it is no `literal()` or `placeholder()`. What cannot be meant
 * for Flux becomes a literal. What could be meant either way is noted in `unmarked`, for the rules to refuse.
 */
export function guardText(draft: Draft, { isDeclared, isVariable, covers }: Guard): void {
  const { id, body, waivers, unmarked: earlier = [] } = draft.manifest;
  const unmarked = [...earlier];
  const escapes = isDeclared && !traitsOf(draft.object).copiedIn;
  const isCollapseMeant = waivers?.some(({ rule }) => rule === collapsedDollar.id);

  const guard = (text: string, field: FieldPath, isScripts: (expression: Expression) => boolean): string => {
    // Schemas quote Kubernetes' `$$(VAR)` and Flux's own syntax.
    const isSchema = isKind(id, CRD) && field[1] === 'versions';
    let [result, from] = ['', 0];
    for (const { start, end, expression } of dollarsIn(text)) {
      let isLiteral: boolean;
      if (expression) {
        const unknown = expressionsOf([expression]).filter(({ name }) => !isVariable(name));
        isLiteral = escapes && unknown[0] === expression && (isSchema || !isVariableName(expression.name));
        const doubtful = isLiteral ? [] : unknown.filter((each) => isDeclared || (!isSchema && isScripts(each)));
        unmarked.push(...doubtful.map(({ name }) => ({ field, name })));
      } else if (text[end] === '{' && end === start + 1) {
        // Flux cannot parse it. With the name of a variable it is a slip, which `substitution-syntax` reports.
        isLiteral = escapes && !isVariable(/\w*/y.exec(text.slice(end + 1, end + 300))?.[0] ?? '');
      } else {
        const looksMeant = !isSchema && isEscape(text, start, end);
        isLiteral = escapes && !looksMeant && !isCollapseMeant;
        if (!isLiteral && (isDeclared || (!looksMeant && !isSchema))) unmarked.push({ field });
      }
      if (isLiteral) [result, from] = [result + text.slice(from, start) + literal(text.slice(start, end)), end];
    }
    return result + text.slice(from);
  };

  const guarded = mapTemplates(body, (text, _, field) => {
    if (covers && !covers(field)) return text;
    const isScripts = isDeclared ? () => false : scriptVariables(text, field);
    return mapUnmarked(text, (piece) => guard(piece, field, isScripts));
  });
  draft.hasLiterals ||= guarded !== body;
  change(draft, guarded);
  if (unmarked.length > 0) draft.manifest = { ...draft.manifest, unmarked };
}

/** Tells the expressions that seem to be for whatever runs a text. */
function scriptVariables(text: string, field: FieldPath): (expression: Expression) => boolean {
  const isOwn = ownNames(text);
  const isScript = text.startsWith('#!') || field.some((step) => /^(?:command|args)$|\.(?:ba)?sh$/.test(String(step)));
  // Flux's manual has `:=`, and shells and other programs mostly `:-`.
  const isFile = text.includes('\n') && !field.includes('patches');
  return ({ name, operator }) => isOwn(name) || (isScript ? isDefault(operator) : isFile && operator === ':-');
}
