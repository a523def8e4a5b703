import { FluxcdkError } from '../core/errors';
import type { Finding, Severity } from '../core/finding';
import type { ObjectId } from '../core/identity';
import { formatFindings } from '../core/report/findings';
import { mismatches, type Equals } from './mismatches';
import { comesBefore, stepOf } from './order';
import { describePlaced, describeQuery, explainAbsence, listed, queryOf, scopes, select } from './subject';
import type { KindQuery, ObjectHeader, SynthesizedLayer } from './types';

export interface FluxMatchers<Result> {
  /**
   * The app, cluster or layer has an object of this kind, called `name` or `namespace/name`. With `fields` it also has
   * those, as for `toMatchObject`.
   */
  toContainObject(kind: KindQuery, name?: string, fields?: object): Result;
  toContainObject(kindOrId: KindQuery | ObjectId, fields?: object): Result;
  /** On a fresh cluster, the object or layer is certain to be applied before the other. */
  toBeAppliedBefore(other: ObjectHeader | SynthesizedLayer): Result;
  /** The app, cluster, layer or list has no findings, or none of this severity. */
  toHaveNoFindings(severity?: Severity): Result;
}

interface Verdict {
  readonly pass: boolean;
  readonly message: () => string;
}

function toContainObject(
  this: { equals: Equals },
  received: unknown,
  kind: KindQuery | ObjectId,
  nameOrFields?: string | object,
  moreFields?: object,
): Verdict {
  const scope = scopes.get(received as object);
  if (!scope) throw new FluxcdkError('toContainObject looks in what synthesize(), cluster() or layer() gives.');
  const [name, fields] = typeof nameOrFields === 'object' ? [undefined, nameOrFields] : [nameOrFields, moreFields];
  const query = queryOf(kind, name);
  const candidates = select(scope, query).map((placed) => ({
    label: describePlaced(placed),
    faults: mismatches(placed.object, fields ?? {}, (actual, expected) => this.equals(actual, expected)),
  }));
  const fitting = candidates.filter(({ faults }) => faults.length === 0).map(({ label }) => label);
  const message = (): string => {
    if (fitting.length > 0) return `Expected no such object in ${scope.label}, but it has:${listed(fitting)}`;
    if (candidates.length === 0) return explainAbsence(scope, query);
    const lines = candidates.map(({ label, faults }) => [label, ...faults].join('\n    '));
    return `No ${describeQuery(query)} in ${scope.label} has those fields:${listed(lines)}`;
  };
  return { pass: fitting.length > 0, message };
}

function toBeAppliedBefore(received: unknown, other: unknown): Verdict {
  const [first, second] = [stepOf(received), stepOf(other)];
  const pass = comesBefore(first, second);
  const message = (): string => {
    if (pass) return `Expected ${first.label} not to be applied before ${second.label}, but it is.`;
    const cause = comesBefore(second, first) ? 'it comes after' : 'nothing makes the second wait for the first';
    return `Expected ${first.label} to be applied before ${second.label}, but ${cause}.`;
  };
  return { pass, message };
}

function toHaveNoFindings(received: unknown, severity?: Severity): Verdict {
  const all: unknown = (received as { findings?: unknown } | null | undefined)?.findings ?? received;
  if (!Array.isArray(all)) throw new FluxcdkError('toHaveNoFindings looks at what synthesize() gives, or at findings.');
  if (![undefined, 'error', 'warning'].includes(severity))
    throw new FluxcdkError("A severity is 'error' or 'warning'.");
  const findings = (all as Finding[]).filter((finding) => severity === undefined || finding.severity === severity);
  const what = `${severity ?? 'finding'}s`;
  const pass = findings.length === 0;
  return {
    pass,
    message: () =>
      pass ? `Expected ${what}, but there are none.` : `Expected no ${what}:\n\n${formatFindings(findings)}`,
  };
}

/** For `expect.extend`, where `expect` is no global. */
export const matchers: {
  readonly [Name in keyof FluxMatchers<unknown>]: (
    received: unknown,
    ...expected: never[]
  ) => { readonly pass: boolean; readonly message: () => string };
} = { toContainObject, toBeAppliedBefore, toHaveNoFindings };
