import { formatField, isObject, type JsonValue } from '../../core/json';
import { joinWords } from '../../core/text';
import type { Violation } from '../violation';
import type { SchemaNode } from './node';
import { type Report } from './report';

type Walk = (value: JsonValue, node: SchemaNode, report: Report) => unknown;

/** How a value fared against one branch. */
interface Trial {
  readonly node: SchemaNode;
  readonly faults: readonly Violation[];
  /** No fault was found, and nothing was left unjudged. */
  readonly holds: boolean;
}

/** Checks `allOf`, `anyOf`, `oneOf` and `not`. A branch that meets an unknown value counts neither for nor against. */
export function checkBranches(value: JsonValue, node: SchemaNode, report: Report, walk: Walk): void {
  if (!node.branches) return;
  const { allOf, anyOf, oneOf, not } = node.branches;
  const attempt = (branch: SchemaNode): Trial => {
    const trial = report.trial();
    walk(value, branch, trial);
    const faults = trial.violations.filter(({ type }) => type !== 'unchecked-rule');
    report.violations.push(...trial.violations.filter(({ type }) => type === 'unchecked-rule'));
    report.unknowns += trial.unknowns;
    return { node: branch, faults, holds: trial.violations.length === 0 && trial.unknowns === 0 };
  };

  for (const branch of allOf) walk(value, branch, report);
  for (const [branches, amount] of [
    [anyOf, 'at least'],
    [oneOf, 'exactly'],
  ] as const) {
    if (branches.length === 0) continue;
    const trials = branches.map(attempt);
    const holding = trials.filter(({ holds }) => holds);
    if (trials.every(({ faults }) => faults.length > 0)) reportNone(value, trials, amount, report);
    else if (amount === 'exactly' && holding.length > 1) reportSeveral(holding, report);
  }
  for (const branch of not) {
    if (!attempt(branch).holds) continue;
    const fields = fieldsOf(branch);
    report.invalid(fields ? `must not have ${fields}` : 'has a value that its schema rules out');
  }
}

/** The fields of a branch that only demands that they be there, which is what most branches do. */
function fieldsOf({ required, schema }: SchemaNode): string | undefined {
  const onlyRequires = required.length > 0 && Object.keys(schema).length === 1;
  return onlyRequires ? required.map((name) => formatField([name])).join(' with ') : undefined;
}

function reportNone(value: JsonValue, trials: readonly Trial[], amount: string, report: Report): void {
  const choices = trials.flatMap(({ node }) => fieldsOf(node) ?? []);
  if (choices.length === trials.length) {
    report.add('missing-field', [], `${report.name()} needs ${amount} one of ${joinWords(choices, 'or')}.`);
    return;
  }
  // The forms of which the value already has a field are the ones that were meant.
  const present = trials.filter(({ node }) => isObject(value) && node.required.some((x) => Object.hasOwn(value, x)));
  const reasons = new Set((present.length > 0 ? present : trials).map(({ faults }) => faults[0]?.message));
  report.invalid(
    'has none of the forms that its schema allows',
    `Fix one of these: ${[...reasons].slice(0, 5).join(' ')}`,
  );
}

function reportSeveral(holding: readonly Trial[], report: Report): void {
  const choices = holding.flatMap(({ node }) => fieldsOf(node) ?? []);
  if (choices.length === holding.length) report.invalid(`may have only one of ${joinWords(choices, 'and')}`);
  else report.invalid(`must have exactly one of the forms that its schema allows, and has ${holding.length}`);
}
