import type { Schema } from '../../core/kind';
import { docText, literal, prose } from './text';

type Documented = Pick<Schema, 'description' | 'default' | 'pattern'>;

const MAX_DEFAULT_LENGTH = 200;
const SAYS_DEPRECATED = /(?:^|\n|\. )deprecated[:.,]|^deprecated\b/i;

export function typeDoc({ description }: Documented): string {
  return docText([description && prose(description)]);
}

export function fieldDoc({ description, default: fallback, pattern }: Documented): string {
  const tags: string[] = [];
  const shown = fallback === undefined ? undefined : literal(fallback);
  if (shown !== undefined && shown.length <= MAX_DEFAULT_LENGTH) tags.push(`@default ${prose(shown)}`);
  if (pattern) tags.push(`@pattern ${prose(pattern)}`);
  if (description && SAYS_DEPRECATED.test(description)) tags.push('@deprecated');
  return docText([description && prose(description)], tags);
}
