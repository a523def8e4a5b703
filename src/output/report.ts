import type { Finding } from '../core/finding';
import type { Problem } from '../analysis/rules/rule';
import { findingOf, isWaived } from '../analysis/rules/run';
import { isFixed, type CheckId } from '../analysis/rules/synth';

/** Gathers the findings of synth's own checks. */
export class Report {
  constructor(
    readonly findings: Finding[] = [],
    private readonly cluster?: string,
  ) {}

  /** The same report, for findings about one cluster. */
  about(cluster: string): Report {
    return new Report(this.findings, cluster);
  }

  add(rule: CheckId, problem: Problem): void {
    if (isFixed(rule) || !isWaived(problem, rule)) this.findings.push(findingOf(problem, rule, this.cluster));
  }

  /** A finding that is about a file rather than an object. It is an error unless it says otherwise. */
  addPlain(rule: CheckId, finding: Omit<Finding, 'rule' | 'severity'> & Partial<Pick<Finding, 'severity'>>): void {
    this.findings.push({ rule, severity: 'error', ...finding, ...(this.cluster && { cluster: this.cluster }) });
  }

  addAll(findings: readonly Finding[]): void {
    for (const finding of findings) this.findings.push(finding);
  }
}
