import { HELM_RELEASE } from '../../../flux/kinds';
import { skipsCrds } from '../../../flux/release';
import { compareIds, formatKind, isKind } from '../../../core/identity';
import { hasTemplatedCrds } from '../../facts/provisions';
import { warning, type Rule } from '../rule';
import { missingProblems } from './causes';

const SKIPS = 'is told to skip CRDs. That leaves out those in the crds/ folder of its chart, though not its templates';
const UNSKIP = 'Set install.crds to Create there, or add the CRD as a manifest.';

export const missingCrd: Rule = {
  id: 'missing-crd',
  summary: 'Nothing installs the CRD of a custom resource.',
  *check(cluster, { simulation }) {
    yield* missingProblems(missingCrd, simulation, ({ object, purpose, target }) => {
      if (purpose !== 'crd') return undefined;
      const lines = [
        `Nothing ${object.declared ? 'installs' : 'before it is known to install'} the CRD of ${formatKind(target)}.`,
      ];
      const skipping = cluster.objects
        .ofKind(HELM_RELEASE)
        .filter(skipsCrds)
        .sort((a, b) => compareIds(a.id, b.id))
        .find(({ provides }) =>
          provides?.some((api) => api.group === target.group && (api.kind ?? target.kind) === target.kind),
        );
      if (skipping) {
        lines.push(`${skipping.key} has it, but ${SKIPS}.`);
        return { lines, hint: UNSKIP };
      }
      const hint = object.declared
        ? `Add provides: ['${target.group}'] to the release that installs it, or add the CRD to a Layer. If it comes from elsewhere, list '${target.group}' in the Cluster's existing.`
        : `Depend on the layer that installs it. If a chart does, list ${target.group} for that chart under fluxcdk.charts in cdk8s.yaml.`;
      return { lines, hint };
    });

    // The app says that the release provides it, which holds only if the chart has it among its templates.
    const reported = new Set<string>();
    for (const { need, providers } of simulation.timeline.resolvedNeeds) {
      const release = need.purpose === 'crd' ? providers[0]?.object : undefined;
      if (!release || !isKind(release.id, HELM_RELEASE) || !skipsCrds(release) || hasTemplatedCrds(need.target))
        continue;
      const key = `${release.key} ${need.target.group}`;
      if (reported.has(key)) continue;
      reported.add(key);
      const message = `Only ${release.key} has the CRD of ${formatKind(need.target)}, and ${SKIPS}.`;
      yield warning(need.object, message, { hint: UNSKIP });
    }
  },
};
