import type { Disagreement } from './judge';
import { dataLost, type Recording } from './recording';

export interface Judged {
  name: string;
  recording: Recording;
  disagreements: Disagreement[];
}

const COLUMNS: Record<string, (judged: Judged) => boolean> = {
  played: () => true,
  stuck: ({ recording }) => recording.commits.some(({ observed }) => observed.notReady),
  retried: ({ recording }) => recording.commits.some(({ observed }) => observed.retried),
  lost: ({ recording }) => recording.commits.some(({ observed }) => dataLost(observed).length > 0),
  disagree: ({ disagreements }) => disagreements.length > 0,
};

/** A table with a row for each kind. A recording counts under each of its kinds. */
export function summaryOf(all: Judged[]): string {
  const line = (cells: (string | number)[], kind: string) =>
    `${cells.map((cell) => String(cell).padStart(9)).join('')}  ${kind}\n`;
  const row = (kind: string, some: Judged[]) =>
    line(
      Object.values(COLUMNS).map((test) => some.filter(test).length),
      kind,
    );
  const kinds = [...new Set(all.flatMap(({ recording }) => recording.kinds ?? []))].sort();
  const rows = kinds.map((kind) =>
    row(
      kind,
      all.filter(({ recording }) => recording.kinds?.includes(kind)),
    ),
  );
  return [line(Object.keys(COLUMNS), ''), ...rows, row('in all', all)].join('');
}
