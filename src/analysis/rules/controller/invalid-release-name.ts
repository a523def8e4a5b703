import { HELM_RELEASE } from '../../../flux/kinds';
import { releaseOf } from '../../../flux/release';
import { dnsSubdomain } from '../../../kubernetes/builtin/names';
import { error, type Rule } from '../rule';
import { has, knownText } from './values';

// ValidateReleaseName in https://github.com/helm/helm/blob/v4.2.0/pkg/chart/v2/util/validate_name.go
export const invalidReleaseName: Rule = {
  id: 'invalid-release-name',
  summary: 'Helm refuses the name of a release.',
  *check({ objects }) {
    for (const object of objects.ofKind(HELM_RELEASE)) {
      const isExplicit = has(object, 'spec', 'releaseName');
      const field = isExplicit ? ['spec', 'releaseName'] : ['metadata', 'name'];
      const written = knownText(object, ...field);
      // A name that the API server refuses is reported as such.
      if (written === undefined || (!isExplicit && dnsSubdomain(written))) continue;
      if (!isExplicit && has(object, 'spec', 'targetNamespace') && !knownText(object, 'spec', 'targetNamespace'))
        continue;

      const { name } = releaseOf(object);
      const requirement = dnsSubdomain(name);
      if (requirement === undefined) continue;
      yield error(object, `The release is named ${JSON.stringify(name)}, but that name ${requirement}.`, {
        field,
        hint: isExplicit ? undefined : 'Set spec.releaseName.',
      });
    }
  },
};
