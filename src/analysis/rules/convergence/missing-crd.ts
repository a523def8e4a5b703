import { HELM_RELEASE } from '../../../flux/kinds';
import { skipsCrds } from '../../../flux/release';
import { compareIds, formatId, formatKind } from '../../../core/identity';
import type { Rule } from '../rule';
import { missingProblems } from './causes';

export const missingCrd: Rule = {
  id: 'missing-crd',
  summary: 'Nothing installs the CRD of a custom resource.',
  check: (cluster, { simulation }) =>
    missingProblems(missingCrd, simulation, ({ object, purpose, target }) => {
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
        lines.push(`${formatId(skipping.id)} has it, but is told to skip CRDs.`);
        return { lines, hint: 'Set install.crds to Create there, or add the CRD as a manifest.' };
      }
      const hint = object.declared
        ? `Add provides: ['${target.group}'] to the release that installs it, or add the CRD to a Layer. If it comes from elsewhere, list '${target.group}' in the Cluster's existing.`
        : `Depend on the layer that installs it. If a chart does, list ${target.group} for that chart under fluxcdk.charts in cdk8s.yaml.`;
      return { lines, hint };
    }),
};
