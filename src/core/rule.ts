import { wordsOf, type Finding, type Severity } from './finding';
import { SECRET, isKind } from './identity';
import { formatField, valueAt, type FieldPath } from './json';
import type { Manifest } from './manifest';
import { uniqueBy } from './object-set';
import { hideValues, isStrayValue } from './secret-values';
import { waiversOf } from './waivers';

/** What settings, waivers and the manual know of a rule. */
export interface RuleInfo {
  /** The name to use in `cdk8s.yaml` and `waive()`. */
  readonly id: string;
  /** One sentence on what it finds. */
  readonly summary: string;
  /** No setting or waiver changes it: going on would lose something. */
  readonly fixed?: true;
}

/** Declares a rule that arises while reading or writing files, and so has no `check`. */
export const defineRule = <const T extends RuleInfo>(rule: T): T => rule;

/** What a rule says about an object. Its place, its rule and any waiver are worked out afterwards. */
export interface Problem extends ProblemDetails {
  readonly severity: Severity;
  readonly object: Manifest;
  readonly message: string;
  /** @internal Goes into its finding. */
  readonly facts?: Pick<Finding, 'others' | 'noSchema' | 'losesData' | 'converges' | 'summary'>;
}

export interface ProblemDetails {
  readonly field?: FieldPath;
  /** How to fix it. */
  readonly hint?: string;
}

/** Something that is certain to fail, or to lose or expose data. */
export function error(object: Manifest, message: string, details?: ProblemDetails): Problem {
  return { severity: 'error', object, message, ...details };
}

/** A doubt. */
export function warning(object: Manifest, message: string, details?: ProblemDetails): Problem {
  return { severity: 'warning', object, message, ...details };
}

export function isWaived({ object }: Pick<Problem, 'object'>, { id, fixed }: RuleInfo): boolean {
  return !fixed && waiversOf(object).some(({ rule }) => rule === id);
}

/** The findings of the problems that are not waived. */
export function findingsOf(problems: Iterable<Problem>, rule: RuleInfo, cluster?: string): Finding[] {
  return [...problems].flatMap((problem) => (isWaived(problem, rule) ? [] : findingOf(problem, rule, cluster)));
}

export function findingOf(problem: Problem, rule: RuleInfo, cluster?: string): Finding {
  const { severity, hint, field = [], object } = problem;
  const key = String(field.at(-1));
  const isStray =
    isKind(object.id, SECRET) &&
    field.length === 2 &&
    field[0] !== 'metadata' &&
    isStrayValue(key, valueAt(object.body, ...field));
  const message = isStray ? hideValues(problem.message, [key]) : problem.message;
  return fileFinding(rule, message, {
    severity,
    hint,
    ...placeOf(problem),
    ...(isStray && { field: formatField(field.slice(0, 1)) }),
    object: object.id,
    ...(cluster && { cluster }),
    ...problem.facts,
  });
}

type Spot = Pick<Problem, 'object' | 'field'>;

function placeOf({ object, field }: Spot) {
  return {
    ...object.origin.locate(field),
    ...(field?.length ? { field: formatField(field) } : {}),
    ...(object.helm && { release: object.helm.release }),
    ...(object.layer && { layer: object.layer }),
    ...(object.origin.construct && { construct: object.origin.construct }),
  };
}

/** For a problem that is told at the first of these spots, the other objects. */
export function othersOf(spots: readonly Spot[]): Pick<Finding, 'others'> {
  const rest = uniqueBy(spots, ({ object }) => object.key).slice(1);
  return rest.length > 0 ? { others: rest.map((spot) => ({ ...spot.object.id, ...placeOf(spot) })) } : {};
}

/** A finding that is about a file rather than an object. It is an error unless it says otherwise. */
export function fileFinding(
  rule: RuleInfo,
  message: string,
  { severity = 'error', hint, ...place }: Partial<Omit<Finding, 'rule' | 'message'>> = {},
): Finding {
  return { rule: rule.id, severity, ...wordsOf(message, hint), ...place } as Finding;
}
