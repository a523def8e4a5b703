/** An error that the API server's own evaluation meets too, and for which it refuses the object. */
export class EvaluationError extends Error {}

/** The server has a result here, and we cannot tell which. */
export class Undecided extends Error {}

/** Undecided because a value is not known offline. */
export class UnknownValue extends Undecided {}

export function fail(message: string): never {
  throw new EvaluationError(message);
}

/** The work that the rules of one object may still do, so that no rule can hang or fill the memory. */
export interface Budget {
  steps: number;
}

let budget: Budget = { steps: 0 };

export function useBudget(next: Budget): void {
  budget = next;
}

export function spend(steps: number): void {
  if ((budget.steps -= steps) < 0) throw new Undecided('it takes too many steps');
}
