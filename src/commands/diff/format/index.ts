import type { RepositoryDiff } from '../../../analysis/changes/result';

export const DIFF_FORMATS = ['text', 'json', 'markdown'] as const;
export type DiffFormat = (typeof DIFF_FORMATS)[number];

export interface DiffFormatOptions {
  /** @default 'text' */
  readonly format?: DiffFormat;
  /**
   * Colours the text format.
   * @default false
   */
  readonly color?: boolean;
  /**
   * The size to which the Markdown format is shortened.
   * @default 60000, which fits a comment on GitHub
   */
  readonly maxBytes?: number;
}

/** JSON has no limit on integers, though `JSON.stringify` has. */
function formatJson(diff: RepositoryDiff): string {
  const tag = (require('node:crypto') as typeof import('node:crypto')).randomUUID();
  const text = JSON.stringify(diff, (_, value: unknown) => (typeof value === 'bigint' ? `${tag}${value}` : value), 2);
  return `${text.replace(new RegExp(`"${tag}(-?\\d+)"`, 'g'), '$1')}\n`;
}

/** A diff as the command prints it. */
export function formatDiff(diff: RepositoryDiff, options: DiffFormatOptions = {}): string {
  switch (options.format ?? 'text') {
    case 'text':
      return (require('./text') as typeof import('./text')).formatText(diff, options.color ?? false);
    case 'json':
      return formatJson(diff);
    case 'markdown':
      return (require('./markdown') as typeof import('./markdown')).formatMarkdown(diff, options.maxBytes);
  }
}
