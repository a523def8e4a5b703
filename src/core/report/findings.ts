import { wordsOf, type Finding } from '../finding';
import { formatGithub } from './github';
import { formatText } from './text';

export const FINDING_FORMATS = ['text', 'json', 'github'] as const;
export type FindingFormat = (typeof FINDING_FORMATS)[number];

export interface FormatOptions {
  /** @default 'text' */
  readonly format?: FindingFormat;
  /**
   * Colours the text format.
   * @default false
   */
  readonly color?: boolean;
}

/** Findings as a report that ends in a newline. With no findings, only the JSON format prints anything. */
export function formatFindings(findings: readonly Finding[], options: FormatOptions = {}): string {
  switch (options.format ?? 'text') {
    case 'text':
      return formatText(findings, options.color ?? false);
    case 'json': {
      const shown = findings.map((finding) => ({ ...finding, ...wordsOf(finding.message, finding.hint) }));
      return `${JSON.stringify({ findings: shown }, undefined, 2)}\n`;
    }
    case 'github':
      return formatGithub(findings);
  }
}
