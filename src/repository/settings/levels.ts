import type { Finding } from '../../core/finding';

export type RuleLevel = 'off' | 'warning' | 'error';
export type RuleLevels = Readonly<Record<string, RuleLevel>>;

/** Gives findings the severity that the project chose for their rule, and drops those of rules that are off. */
export function applyLevels(findings: readonly Finding[], levels: RuleLevels): Finding[] {
  return findings.flatMap((finding) => {
    const level = Object.hasOwn(levels, finding.rule) ? levels[finding.rule] : undefined;
    return level === 'off' ? [] : level === undefined ? finding : { ...finding, severity: level };
  });
}
