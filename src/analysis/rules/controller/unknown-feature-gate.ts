import { gatesOf } from '../../../flux/gates';
import { describeFlux, fluxOf, isKnownRelease } from '../../../flux/releases';
import { didYouMean } from '../../../kubernetes/suggest';
import { error, warning, type Rule } from '../rule';

// SupportedFeatures in https://github.com/fluxcd/pkg/blob/runtime/v0.110.1/runtime/features/features.go
export const unknownFeatureGate: Rule = {
  id: 'unknown-feature-gate',
  summary: 'A controller is given a feature gate that it does not have, so it does not start.',
  *check(cluster) {
    const flux = fluxOf(cluster);
    if (!flux.found || !flux.releases.every(isKnownRelease)) return;
    for (const [controller, { gates = {}, shownBy }] of Object.entries(cluster.flags ?? {})) {
      const holder = shownBy && cluster.objects.get(shownBy);
      if (!holder || flux.components?.includes(controller) === false) continue;
      const { known, later } = gatesOf(controller, flux);
      for (const gate of Object.keys(gates).filter((name) => !known.includes(name))) {
        const message = `${controller} of Flux ${describeFlux(flux)} has no feature gate ${gate}, and exits when it is given one.`;
        const hint = later.has(gate) ? `It came with Flux ${later.get(gate)}.` : didYouMean(gate, known);
        // An instance's patches are read, not applied.
        yield (holder.id.kind === 'Deployment' ? error : warning)(holder, message, { hint });
      }
    }
  },
};
