export interface Sides {
  readonly ours: string;
  readonly theirs: string;
  /** Only the styles `diff3` and `zdiff3` show it. */
  readonly base?: string;
}

export function hasConflictMarkers(text: string): boolean {
  return (text.includes('<<<<<<<') || text.includes('>>>>>>>')) && /^(<{7,}|>{7,})(\s|$)/m.test(text);
}

/**
 * A text with every conflict settled for one side, unless it has none or its markers do not pair up.
 * https://git-scm.com/docs/git-merge#_how_conflicts_are_presented
 */
export function sidesOf(text: string): Sides | undefined {
  if (!hasConflictMarkers(text)) return undefined;
  const conflict = /^<{7,}(?:[ \r].*\r?)?\n([^]*?)(?:^\|{7,}.*\r?\n([^]*?))?^={7,}\r?\n([^]*?)^>{7,}.*\r?\n?/gm;
  const found = [...text.matchAll(conflict)];
  const [ours = '', base, theirs = ''] = ['$1', '$2', '$3'].map((side) => text.replace(conflict, side));
  if (found.length === 0 || hasConflictMarkers(ours + theirs)) return undefined;
  return { ours, theirs, base: found.every((match) => match[2] !== undefined) ? base : undefined };
}
