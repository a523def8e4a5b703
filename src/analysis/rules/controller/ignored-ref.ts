import { warning, type Rule } from '../rule';
import { REF_KINDS, refsOf } from './refs';

/** These go together: the branch speeds up the clone of a commit, and the tag tells people what a digest is. */
const COMPANIONS = new Set(['commit branch', 'digest tag']);

export const ignoredRef: Rule = {
  id: 'ignored-ref',
  summary: 'A source names several revisions, of which Flux follows one.',
  *check({ objects }) {
    for (const source of REF_KINDS.flatMap((kind) => objects.ofKind(kind))) {
      const [followed, ...others] = refsOf(source);
      for (const ignored of others.filter((other) => !COMPANIONS.has(`${followed} ${other}`))) {
        yield warning(source, `Flux ignores spec.ref.${ignored}, because spec.ref.${followed} comes first.`, {
          field: ['spec', 'ref', ignored],
          hint: 'Keep the one that you mean.',
        });
      }
    }
  },
};
