import type { FieldPath, JsonValue } from '../../core/json';
import type { ValidationRule } from '../../core/kind';
import { memoize } from '../../core/memoize';
import { compileCel } from '../cel/compile';
import { toValue } from '../cel/data';
import { EvaluationError, UnknownValue, useBudget } from '../cel/errors';
import type { Value } from '../cel/values';
import type { SchemaNode } from './node';
import type { Report } from './report';

const MAX_CACHED = 10_000;
/** The server's limit on what a `messageExpression` gives. */
const MAX_MESSAGE_LENGTH = 5120;

export const programOf = memoize(compileCel, MAX_CACHED);

const oneLine = (text: string): string => text.trim().replace(/\s+/g, ' ');

/**
 * Evaluates a node's `x-kubernetes-validations` as on a create. In a value that `hasFaults` already, a rule that
 * cannot cope with them is not worth a second report.
 */
export function checkRules(value: JsonValue, node: SchemaNode, report: Report, hasFaults: boolean): void {
  useBudget(report.budget);
  let self: Value | undefined;
  for (const rule of node.rules ?? []) {
    try {
      if (rule.rule.trim() === '') continue;
      const program = programOf(rule.rule);
      if (program.usesOldSelf && rule.optionalOldSelf !== true) continue;
      self ??= toValue(value, node);
      const result = program.run(self);
      if (result === false) reportFailure(rule, self, report);
      else if (result !== true) throw new TypeError('it does not give true or false');
    } catch (error) {
      if (error instanceof UnknownValue || (error instanceof EvaluationError && hasFaults)) continue;
      const reason = error instanceof Error ? error.message : String(error);
      if (error instanceof EvaluationError) {
        const message = `${report.name()} breaks a rule of its CRD, which fails because ${reason}.`;
        report.add('failed-rule', [], message, `The rule: ${oneLine(textOf(rule.message) ?? rule.rule)}`);
      } else {
        const message = `A rule on ${report.name().replace(/^The /, 'the ')} was not checked: ${reason}.`;
        report.add('unchecked-rule', [], message, `The API server will check it: ${oneLine(rule.rule)}`);
      }
    }
  }
}

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value.trim() !== '' ? value.trim() : undefined;
}

function reportFailure(rule: ValidationRule, self: Value, report: Report): void {
  const field = parseFieldPath(textOf(rule.fieldPath) ?? '');
  const text = (report.isSecret ? undefined : computedMessage(rule, self)) ?? textOf(rule.message);
  const name = report.name(...field);
  const message = text
    ? `${name}: ${oneLine(text).replace(/(?<![.!?])$/, '.')}`
    : `${name} breaks the rule ${oneLine(rule.rule)}`;
  report.add('failed-rule', field, message);
}

function computedMessage({ messageExpression }: ValidationRule, self: Value): string | undefined {
  if (!messageExpression) return undefined;
  try {
    const text = textOf(programOf(messageExpression).run(self));
    return text !== undefined && text.length <= MAX_MESSAGE_LENGTH && !text.includes('\n') ? text : undefined;
  } catch {
    // The server falls back to the plain message too.
    return undefined;
  }
}

/** `.a.b['c.d']` */
export function parseFieldPath(text: string): FieldPath {
  const steps = text.matchAll(/\.([^.[\]]+)|\['((?:\\.|[^'\\])*)'\]/gy);
  return Array.from(steps, ([, plain, quoted = '']) => plain ?? quoted.replace(/\\(.)/g, '$1'));
}
