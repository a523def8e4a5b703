import { UsageError } from '../../core/errors';
import { formatKind } from '../../core/identity';
import type { KindDefinition } from '../../core/kind';
import { didYouMean } from '../../kubernetes/suggest';

const namesOf = (kind: KindDefinition): string[] => [kind.group, kind.kind, formatKind(kind)].filter(Boolean);

function selects(choice: string, kind: KindDefinition): boolean {
  return choice.startsWith('*.') ? `.${kind.group}`.endsWith(choice.slice(1)) : namesOf(kind).includes(choice);
}

/** The kinds of a source that are chosen as `group`, `*.group`, `Kind` or `Kind.group`. Each choice has to find one. */
export function chosenKinds(kinds: KindDefinition[], only: readonly string[], source: string): KindDefinition[] {
  const idle = only.find((choice) => !kinds.some((kind) => selects(choice, kind)));
  if (idle === undefined) return kinds.filter((kind) => only.some((choice) => selects(choice, kind)));
  const groups = [...new Set(kinds.map(({ group }) => group))].filter(Boolean).sort();
  const hint = didYouMean(idle, kinds.flatMap(namesOf)) ?? `Its groups are: ${groups.join(', ') || 'none'}.`;
  throw new UsageError(`${source} has no group or kind ${JSON.stringify(idle)}. ${hint}`);
}
