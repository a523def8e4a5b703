import { printable } from '../../../core/report/terminal';

const MAX_LINE = 240;

/** A word in which Markdown finds no syntax, and a forge no link, mention or emoji. */
const PLAIN_WORD = /^(?!\(?www\.)\(?[a-z\d]+(?:[-.'/=][a-z\d]+)*(?:\(\))?\)?[.,:;]?$/i;

function shortened(text: string, length = MAX_LINE): string {
  // The cut must not split a surrogate pair.
  return text.length <= length ? text : `${text.slice(0, length).replace(/[\ud800-\udbff]$/, '')}…`;
}

function fenceFor(text: string, shortest: number): string {
  let length = shortest;
  for (const [run] of text.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return '`'.repeat(length);
}

/** Any text as a code span, in which nothing has a meaning. */
export function code(raw: string): string {
  const text = shortened(printable(raw), 2 * MAX_LINE);
  const fence = fenceFor(text, 1);
  return /^[^` ](?:.*[^` ])?$/.test(text) ? fence + text + fence : `${fence} ${text} ${fence}`;
}

/** A sentence that holds names from the repository. Each word that is not plain becomes a code span. */
export function prose(raw: string): string {
  const words = shortened(printable(raw), 4 * MAX_LINE).split(' ');
  return words.flatMap((word) => (word === '' ? [] : PLAIN_WORD.test(word) ? word : code(word))).join(' ');
}

/** Printable lines as a code block that none of them can end. */
export function diffBlock(lines: readonly string[]): string {
  const text = lines.map((line) => shortened(line)).join('\n');
  const fence = fenceFor(text, 3);
  return `${fence}diff\n${text}\n${fence}`;
}
