import type { Finding } from '../finding';
import { formatGithub } from './github';
import { mergeFindings } from './group';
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
  /**
   * How much the text format says of warnings and of what was not checked: as much as fits one `screen`, the `usual`
   * few of each rule, or `all`. Errors are always there in full.
   * @default 'usual', and for lint 'screen'
   */
  readonly detail?: 'screen' | 'usual' | 'all';
}

/** Findings as a report that ends in a newline. With no findings, only the JSON format prints anything. */
export function formatFindings(findings: readonly Finding[], options: FormatOptions = {}): string {
  switch (options.format ?? 'text') {
    case 'text':
      return formatText(findings, options);
    case 'json':
      return `${JSON.stringify({ findings: mergeFindings(findings) }, undefined, 2)}\n`;
    case 'github':
      return formatGithub(findings);
  }
}
