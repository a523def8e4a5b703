import { HELM_RELEASE, KUSTOMIZATION } from '../../../flux/kinds';
import { error, type Rule } from '../rule';
import { knownText } from './values';

const LONGEST_LABEL = 63;

// SetOwnerLabels in https://github.com/fluxcd/pkg/blob/ssa/v0.67.5/ssa/manager.go
// originLabels in https://github.com/fluxcd/helm-controller/blob/v1.5.5/internal/postrender/common_renderer.go
export const nameTooLong: Rule = {
  id: 'name-too-long',
  summary: 'The name of a Kustomization or HelmRelease does not fit in the label that Flux puts on its objects.',
  *check({ objects }) {
    for (const object of [...objects.ofKind(KUSTOMIZATION), ...objects.ofKind(HELM_RELEASE)]) {
      const { length } = object.id.name;
      if (length <= LONGEST_LABEL || knownText(object, 'metadata', 'name') === undefined) continue;
      yield error(object, `Flux labels all that it applies with this name, which has ${length} characters.`, {
        field: ['metadata', 'name'],
        hint: `Shorten it to ${LONGEST_LABEL}, the limit of a label.`,
      });
    }
  },
};
