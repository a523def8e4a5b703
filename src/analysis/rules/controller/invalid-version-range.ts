import { HELM_REPOSITORY, IMAGE_POLICY } from '../../../flux/kinds';
import { isSemverRange } from '../../../flux/semver';
import { formatField, type FieldPath } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { error, type Problem, type Rule } from '../rule';
import { chartRequests } from './charts';
import { REF_KINDS, refsOf } from './refs';
import { knownText } from './values';

function* checkRange(object: Manifest, field: FieldPath): Iterable<Problem> {
  const range = knownText(object, ...field);
  if (range === undefined || isSemverRange(range)) return;
  yield error(object, `${formatField(field)} is ${JSON.stringify(range)}, which is no version or version range.`, {
    field,
    hint:
      range.toLowerCase() === 'latest'
        ? 'Write "*" for the newest release.'
        : 'Write one such as "1.2.3", "1.x", "^1.2.0" or ">=1.2.0 <2.0.0", with "||" between alternatives.',
  });
}

export const invalidVersionRange: Rule = {
  id: 'invalid-version-range',
  summary: 'Flux cannot read a semver range.',
  *check(cluster, { shared }) {
    for (const source of REF_KINDS.flatMap((kind) => cluster.objects.ofKind(kind))) {
      if (refsOf(source)[0] === 'semver') yield* checkRange(source, ['spec', 'ref', 'semver']);
    }
    for (const { object, spec, sourceKind } of shared(chartRequests)) {
      if (sourceKind === HELM_REPOSITORY.kind) yield* checkRange(object, [...spec, 'version']);
    }
    for (const policy of cluster.objects.ofKind(IMAGE_POLICY)) {
      yield* checkRange(policy, ['spec', 'policy', 'semver', 'range']);
    }
  },
};
