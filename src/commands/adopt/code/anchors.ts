import { groupBy } from '../../../core/object-set';
import { textOf } from '../../../repository/files';
import { sourceOf } from '../../../repository/origin';
import { entriesOf, fingerprint, isConstant, isTall, mapValues, nodesIn, remarksIn } from './expression';
import type { Expression } from './expression';
import type { Line } from './module';
import { camelCase, type NameScope } from './names';
import { firstForm } from './slots';

/** A map that the YAML said once, with an anchor, stays one value. Gives the props, and the constants that they use. */
export function withConstants({ slot, props }: Line, names: NameScope): [Expression, Map<string, Expression>] {
  const constants = new Map<string, Expression>();
  const content = sourceOf(firstForm(slot).objects[0].written)?.content;
  if (!content || !/[:-] \*\w/.test(textOf(content))) return [props, constants];
  // Where a schema applies, a constant would lose the types of its texts.
  const isFree = (value: Expression): boolean => value.type === 'object' && isTall(value) && isConstant(value);
  const keyOf = (value: Expression): string => fingerprint(value) + remarksIn(value).join();
  const entries = nodesIn(props).flatMap(entriesOf);
  const uses = groupBy(entries, ({ value }) => isFree(value) && keyOf(value));
  const named = new Map<string, string>();
  const replace = (value: Expression, around = 'value'): Expression =>
    mapValues(value, (inner, key = around) => {
      const same = (isFree(inner) && uses.get(keyOf(inner))) || [];
      if (same.length < 2) return replace(inner, key);
      const name =
        named.get(keyOf(inner)) ?? names.claim(camelCase(same.every((use) => use.key === key) ? key : around));
      named.set(keyOf(inner), name);
      constants.set(name, inner);
      return { is: 'constant', name };
    });
  return [replace(props), constants];
}
