import { IMAGE_POLICY } from '../../../flux/kinds';
import { objectAt } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { tryRe2 } from '../../../kubernetes/regex';
import { didYouMean } from '../../../kubernetes/suggest';
import { error, warning, type Problem, type Rule } from '../rule';
import { has, knownText } from './values';

// In the order of PolicerFromSpec in https://github.com/fluxcd/image-reflector-controller/blob/v1.1.2/internal/policy/factory.go
const POLICIES = ['semver', 'alphabetical', 'numerical'];

// ExpandString in https://github.com/fluxcd/image-reflector-controller/blob/v1.1.2/internal/policy/filter.go
function* checkExtract(policy: Manifest): Iterable<Problem> {
  const field = ['spec', 'filterTags', 'extract'];
  const [pattern, extract] = [knownText(policy, 'spec', 'filterTags', 'pattern'), knownText(policy, ...field)];
  const compiled = pattern === undefined || extract === undefined ? undefined : tryRe2(pattern);
  if (compiled === undefined || compiled instanceof SyntaxError) return;
  // `$$` is a dollar sign, and digits alone name a group by its position.
  for (const [, name] of extract?.matchAll(/\$\$|\$(\w+)/g) ?? []) {
    if (name === undefined || /^\d+$/.test(name) || compiled.groupNames().includes(name)) continue;
    yield warning(policy, `spec.filterTags.extract uses $${name}, but the pattern has no such group, so it is empty.`, {
      field,
      hint: didYouMean(name, compiled.groupNames()) ?? `Name a group in the pattern: (?P<${name}>…).`,
    });
  }
}

export const invalidImagePolicy: Rule = {
  id: 'invalid-image-policy',
  summary: 'An ImagePolicy has no policy or several, or extracts a group that its pattern lacks.',
  *check({ objects }) {
    for (const policy of objects.ofKind(IMAGE_POLICY)) {
      const [used, ...ignored] = POLICIES.filter((name) => has(policy, 'spec', 'policy', name));
      if (used === undefined && objectAt(policy.body, 'spec', 'policy')) {
        yield error(policy, 'spec.policy needs one of semver, alphabetical or numerical.', {
          field: ['spec', 'policy'],
        });
      }
      for (const name of ignored) {
        yield warning(policy, `Flux ignores spec.policy.${name}, because spec.policy.${used} comes first.`, {
          field: ['spec', 'policy', name],
        });
      }
      yield* checkExtract(policy);
    }
  },
};
