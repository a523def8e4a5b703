import type { Finding } from '../core/finding';
import { findingsOf, type Problem } from '../core/rule';
import * as checks from '../analysis/rules/synth';

export type CheckId = (typeof checks)[keyof typeof checks]['id'];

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
    this.addAll(
      findingsOf(
        [problem],
        Object.values(checks).find(({ id }) => id === rule)!,
        this.cluster,
      ),
    );
  }

  /** A finding that is about a file rather than an object. It is an error unless it says otherwise. */
  addPlain(rule: CheckId, finding: Omit<Finding, 'rule' | 'severity'> & Partial<Pick<Finding, 'severity'>>): void {
    this.findings.push({ rule, severity: 'error', ...finding, ...(this.cluster && { cluster: this.cluster }) });
  }

  addAll(findings: readonly Finding[]): void {
    for (const finding of findings) this.findings.push(finding);
  }
}
