import { GIT_REPOSITORY, HELM_REPOSITORY } from '../../../flux/kinds';
import { formatField } from '../../../core/json';
import { isUnknown, type Manifest } from '../../../core/manifest';
import { error, warning, type Rule } from '../rule';
import { chartRequests, repositoryOf } from './charts';
import { has, knownText, knownTextOr } from './values';

function mayNameTag(source: Manifest): boolean {
  if (has(source, 'spec', 'ref', 'tag') || has(source, 'spec', 'ref', 'semver')) return true;
  if (isUnknown(source, ['spec', 'ref'])) return true;
  return knownTextOr('', source, 'spec', 'ref', 'name')?.startsWith('refs/tags/') ?? true;
}

const isPlain = (repository: Manifest | undefined): boolean =>
  repository !== undefined && knownTextOr('default', repository, 'spec', 'type') === 'default';

// verifySignature in https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/controller/gitrepository_controller.go
// buildFromHelmRepository in https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/controller/helmchart_controller.go
export const unverifiableSource: Rule = {
  id: 'unverifiable-source',
  summary: 'A signature check is asked for where Flux cannot make it.',
  *check(cluster, { shared }) {
    for (const source of cluster.objects.ofKind(GIT_REPOSITORY)) {
      const mode = knownText(source, 'spec', 'verify', 'mode');
      if (!mode?.startsWith('Tag') || mayNameTag(source)) continue;
      yield error(source, `spec.verify.mode is ${mode}, but spec.ref names no tag whose signature could be checked.`, {
        field: ['spec', 'verify', 'mode'],
        hint: 'Set spec.ref.tag or spec.ref.semver, or use the mode HEAD.',
      });
    }
    for (const request of shared(chartRequests)) {
      const { object, spec, sourceKind = HELM_REPOSITORY.kind } = request;
      const field = [...spec, 'verify'];
      if (!has(object, ...field)) continue;
      if (sourceKind === HELM_REPOSITORY.kind && !isPlain(repositoryOf(cluster, request))) continue;
      yield warning(object, `${formatField(field)} works only for a chart from a HelmRepository of the type oci.`, {
        field,
        hint: 'Take the chart from an OCI registry, or remove the setting: no signature is checked.',
      });
    }
  },
};
