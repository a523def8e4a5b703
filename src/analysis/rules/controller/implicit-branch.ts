import { GIT_REPOSITORY } from '../../../flux/kinds';
import { isUnknown } from '../../../core/manifest';
import { warning, type Rule } from '../rule';
import { refsOf } from './refs';

// DefaultBranch in https://github.com/fluxcd/pkg/blob/git/v0.43.4/git/options.go
export const implicitBranch: Rule = {
  id: 'implicit-branch',
  summary: 'A GitRepository names no revision, so Flux looks for the branch master.',
  *check({ objects }) {
    for (const source of objects.ofKind(GIT_REPOSITORY)) {
      if (refsOf(source).length > 0 || isUnknown(source, ['spec', 'ref'])) continue;
      yield warning(source, "With no spec.ref, Flux follows the branch master, not the repository's default branch.", {
        field: ['spec', 'ref'],
        hint: 'Set spec.ref.branch.',
      });
    }
  },
};
