import { HIDDEN } from '../../core/credentials';
import { wordsOf, type Finding } from '../../core/finding';
import type { ClusterModel } from '../../core/fleet';
import { SECRET, isKind } from '../../core/identity';
import { formatField, stringAt, valueAt } from '../../core/json';
import { hideValues, isStrayValue, secretValues } from '../../core/secret-values';
import { once } from '../../core/stored-kind';
import type { Problem, Rule, RuleContext } from './rule';
import { waiversOf } from './waivers';

/** Runs rules on a cluster, leaving out what is waived. */
export function runRules(rules: readonly Rule[], cluster: ClusterModel, context: RuleContext): Finding[] {
  const findings: Finding[] = [];
  const secrets = once(() => secretsOf(cluster));
  for (const rule of rules) {
    for (const problem of rule.check(cluster, context)) {
      if (!isWaived(problem, rule.id)) findings.push(findingOf(withoutCopies(problem, secrets), rule.id, cluster.name));
    }
  }
  return findings;
}

/** Shorter values turn up by chance. */
const SHORTEST_COPY = 6;

/** A value that is also an object's name is left alone: masking it would give it away, and hide the cause. */
function secretsOf({ objects }: ClusterModel): string[] {
  const names = new Set(objects.all.flatMap(({ id }) => [id.name, id.namespace]));
  const values = objects.ofKind(SECRET).flatMap(({ body }) => secretValues(body).map((value) => value.trim()));
  return values.filter((value) => value.length >= SHORTEST_COPY && !names.has(value));
}

/** A field of another object may repeat a Secret's value, as kustomize's `replacements` make it do. */
function withoutCopies(problem: Problem, secrets: () => readonly string[]): Problem {
  const { object, field = [], message, hint } = problem;
  const text = isKind(object.id, SECRET) ? undefined : stringAt(object.body, ...field);
  const copies = text === undefined ? [] : secrets().filter((value) => text.includes(value));
  if (text === undefined || copies.length === 0) return problem;
  // A long value is quoted only in part.
  const hidePart = (quoted: string): string => (text.startsWith(quoted.slice(1, -1).slice(0, 12)) ? HIDDEN : quoted);
  const hide = (words: string): string => hideValues(words.replace(/"(?:[^"\\]|\\.)+"/g, hidePart), copies);
  return { ...problem, message: hide(message), hint: hint && hide(hint) };
}

export function isWaived({ object }: Problem, rule: string): boolean {
  return [...(object.waivers ?? []), ...waiversOf(object.body)].some((waiver) => waiver.rule === rule);
}

export function findingOf(problem: Problem, rule: string, cluster?: string): Finding {
  const { severity, hint, field = [], object } = problem;
  const key = String(field.at(-1));
  const isStray =
    isKind(object.id, SECRET) &&
    field.length === 2 &&
    field[0] !== 'metadata' &&
    isStrayValue(key, valueAt(object.body, ...field));
  const message = isStray ? hideValues(problem.message, [key]) : problem.message;
  return {
    rule,
    severity,
    ...wordsOf(message, hint),
    ...object.origin.locate(problem.field),
    ...(field.length > 0 ? { field: formatField(isStray ? field.slice(0, 1) : field) } : {}),
    object: object.id,
    ...(cluster && { cluster }),
    ...(object.layer && { layer: object.layer }),
    ...(object.origin.construct && { construct: object.origin.construct }),
  };
}
