import { takesOwnership } from '../../../flux/helm-install';
import { hasPolicy } from '../../../flux/stages';
import { CRD, NAMESPACE, isKind } from '../../../core/identity';
import { jsonEquals } from '../../../core/json';
import { isUnknown } from '../../../core/manifest';
import { uniqueBy } from '../../../core/object-set';
import { formatOrigin } from '../../../core/origin';
import type { Placed, ProviderIndex } from '../../facts/provider-index';
import { error, warning, type Problem } from '../rule';

// The objects that a release shares with a layer or another release. `crds/` and hooks belong to no release.
// requireAdoption, existingResourceConflict in https://github.com/helm/helm/blob/v4.2.4/pkg/action/validate.go
export function* takenByReleases(index: ProviderIndex): Iterable<Problem> {
  const ownerOf = ({ object, layer }: Placed) => (object.helm ? index.releaseAround(object) : layer);
  for (const copies of index.duplicates({ inCharts: true })) {
    const owned = copies.filter(({ object }) => !object.helm || object.helm.from === 'templates');
    const [first, ...others] = uniqueBy(owned, ownerOf);
    for (const { object } of others) {
      const release = object.helm && index.releaseAround(object);
      if (!first || !release) continue;
      const rival = first.object.helm && index.releaseAround(first.object);
      const who = rival ? `${rival.object.key} installs` : `Layer ${first.layer.name} applies`;
      const refuses = !takesOwnership(release.object) || (rival && !takesOwnership(rival.object));
      // Sharing these is common, and works until one side goes. So does a layer that only seeds or patches an object.
      const isShared =
        ([NAMESPACE, CRD].some((kind) => isKind(object.id, kind)) &&
          jsonEquals(first.object.body.spec, object.body.spec)) ||
        (!rival && ['ifnotpresent', 'merge'].some((value) => hasPolicy(first.object, 'ssa', value)));
      const outcome = refuses
        ? 'With install.disableTakeOwnership, Helm fails if the object is there already.'
        : isShared
          ? 'Helm takes it over, so uninstalling a release deletes it for both.'
          : 'They overwrite each other, and whichever goes first deletes it for both.';
      const isDoubtful =
        rival?.model.isUncertain || [first.object, object].some((each) => isUnknown(each, ['metadata', 'name']));
      const report = isDoubtful || (isShared && !refuses) ? warning : error;
      const hint = rival
        ? 'Turn it off in one of the releases, or give it another name there.'
        : 'Keep it in the layer or in the chart.';
      yield report(object, `${who} it too (${formatOrigin(first.object.origin)}).\n${outcome}`, { hint });
    }
  }
}
