import { fail, spend, Undecided } from '../errors';
import { Box, isBox, isList, kindOf, type Kind, type Value } from '../values';
import { conversions } from './conversions';
import { kubernetes } from './kubernetes';
import { lists } from './lists';
import { network } from './network';
import { operators } from './operators';
import type { Overload, Parameter } from './overload';
import { strings } from './strings';
import { time } from './time';

const OVERLOADS = [...operators, ...conversions, ...strings, ...lists, ...time, ...network, ...kubernetes];

const sizeOf = (value: Value): number =>
  typeof value === 'string' || value instanceof Uint8Array ? value.length >> 4 : isList(value) ? value.length : 0;

/** The function of that name that takes so many arguments, a method's target included. */
export function functionNamed(name: string, count: number): ((args: Value[]) => Value) | undefined {
  const candidates = OVERLOADS.filter((x) => x.name === name && x.parameters.length === count);
  if (candidates.length === 0) return undefined;
  const isOperator = count === 2 && !/\w/.test(name);
  return (given) => {
    const args = isOperator ? withTypedZero(given) : given;
    const kinds = args.map(kindOf);
    const match = candidates.find(({ parameters }) => parameters.every((x, i) => x === 'any' || x === kinds[i]));
    if (!match) return noOverload(name, candidates, kinds);
    const result = match.apply(
      ...args.map((x, i) => (x instanceof Box && match.parameters[i] !== 'any' ? x.value : x)),
    );
    spend(1 + sizeOf(result) + (name === 'size' ? 0 : sizeOf(args[0] ?? null)));
    return result;
  };
}

/** The sum of an empty list is the int 0 here, while the server knows the type of its items: that of the other operand. */
function withTypedZero([a = null, b = null]: Value[]): Value[] {
  const like = (other: Value): Value =>
    typeof other === 'number' ? 0 : isBox(other, 'uint') || isBox(other, 'duration') ? new Box(other.kind, 0n) : 0n;
  return [a === 0n ? like(b) : a, b === 0n ? like(a) : b];
}

/**
 * The server checks a rule's types when it takes the CRD, so only a null or an int-or-string can have the wrong one.
 * Any other mismatch means that the server has an overload which we lack.
 */
function noOverload(name: string, candidates: readonly Overload[], kinds: readonly Kind[]): never {
  const couldBe = (parameter: Parameter, kind: Kind | undefined): boolean =>
    parameter === 'any' ||
    parameter === kind ||
    kind === 'null' ||
    ((kind === 'int' || kind === 'string') && (parameter === 'int' || parameter === 'string'));
  const problem = `${/\w/.test(name) ? `${name}()` : name} does not take ${kinds.join(' and ')}`;
  if (candidates.some(({ parameters }) => parameters.every((x, i) => couldBe(x, kinds[i])))) fail(problem);
  throw new Undecided(problem);
}
