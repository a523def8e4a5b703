import { qualifiedName, type Expression } from './parse';
import { TYPE_NAMES } from './values';

/** The names that CEL and its extensions declare: types, and the part before the dot in `sets.contains(a, b)`. */
const DECLARED = new Set([...Object.values(TYPE_NAMES), 'dyn', 'google', 'base64', 'optional', 'sets', 'strings']);
const MACRO = /^(?:all|exists|exists_one|existsOne|filter|map|optMap|optFlatMap)$/;

/** The variables that an expression reads, other than those that its own macros bind. */
export function freeNames(expression: Expression): string[] {
  switch (expression.type) {
    case 'literal':
      return [];
    case 'name':
      return DECLARED.has(expression.name) ? [] : [expression.name];
    case 'select':
      return freeNames(expression.operand);
    case 'index':
      return [expression.operand, expression.index].flatMap(freeNames);
    case 'call': {
      const { name, target, args } = expression;
      const bound = target && args[0] && MACRO.test(name) ? qualifiedName(args[0]) : undefined;
      return [...(target ? freeNames(target) : []), ...args.flatMap(freeNames).filter((each) => each !== bound)];
    }
    default:
      return expression.entries.flatMap(({ key, value }) =>
        (key && expression.type === 'map' ? [key, value] : [value]).flatMap(freeNames),
      );
  }
}
