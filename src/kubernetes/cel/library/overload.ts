import type { Kind, Unboxed, Value } from '../values';

/** The type of a parameter. An `any` one is given the value as it is, the others what it holds. */
export type Parameter = Kind | 'any';

/** One signature of a function. A method's target is its first parameter. */
export interface Overload {
  readonly name: string;
  readonly parameters: readonly Parameter[];
  readonly apply: (...args: unknown[]) => Value;
}

type Arguments<P extends readonly Parameter[]> = { [I in keyof P]: P[I] extends Kind ? Unboxed[P[I]] : Value };

export function overload<const P extends readonly Parameter[]>(
  name: string,
  parameters: P,
  apply: (...args: Arguments<P>) => Value,
): Overload {
  return { name, parameters, apply: apply as unknown as Overload['apply'] };
}
