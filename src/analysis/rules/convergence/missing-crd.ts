import { HELM_RELEASE } from '../../../flux/kinds';
import { skipsCrds } from '../../../flux/release';
import { compareIds, formatKind, isKind } from '../../../core/identity';
import { unusedCrdFile } from '../../facts/chart-contents';
import { hasTemplatedCrds } from '../../facts/provisions';
import { describeApi } from '../../facts/wording';
import { warning, type Rule } from '../rule';
import { missingProblems } from './causes';

const SKIPS = 'is told to skip CRDs. That leaves out those in the crds/ folder of its chart, though not its templates';
const UNSKIP = 'Set install.crds to Create there, or add the CRD as a manifest.';

export const missingCrd: Rule = {
  id: 'missing-crd',
  summary: 'Nothing installs the CRD of a custom resource.',
  inCharts: true,
  *check(cluster, { simulation }) {
    yield* missingProblems(missingCrd, simulation, ({ object, purpose, target, asked }) => {
      if (purpose !== 'crd') return undefined;
      const lines = [
        `Nothing ${object.declared ? 'installs' : 'before it is known to install'} the CRD of ${describeApi(target)}.`,
        ...(asked
          ? ["The release's chart asks for that API, and fails without it."]
          : object.helm
            ? ["Without it Helm's install fails."]
            : []),
      ];
      const [unused] = [...simulation.timeline.index.installed.values()].flatMap((release) => {
        const file = unusedCrdFile(release.model, target);
        return file === undefined ? [] : { file, release: release.object };
      });
      if (unused) {
        const isSkipped = skipsCrds(unused.release) && !unused.file.includes('templates/');
        const cause = isSkipped ? 'the release is told to skip CRDs' : "the release's values leave it out";
        lines.push(`The chart of ${unused.release.key} has it in ${unused.file}, but ${cause}.`);
        return { lines, hint: isSkipped ? UNSKIP : "Turn that chart's CRDs on, or add the CRD as a manifest." };
      }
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
        ? `Lock the chart that installs it, or add provides: ['${target.group}'] to its release, or add the CRD to a Layer. If it comes from elsewhere, list '${target.group}' in the Cluster's existing.`
        : `Depend on the layer that installs it. If an operator or a chart that is not rendered does, list ${target.group} for that chart under fluxcdk.charts in cdk8s.yaml.`;
      return { lines, hint };
    });

    // The app says that the release provides it, which holds only if the chart has it among its templates.
    const reported = new Set<string>();
    for (const { need, providers } of simulation.timeline.resolvedNeeds) {
      const release = need.purpose === 'crd' ? providers[0]?.object : undefined;
      if (!release || !isKind(release.id, HELM_RELEASE) || !skipsCrds(release) || hasTemplatedCrds(need.target))
        continue;
      if (cluster.releases?.has(release.key)) continue;
      const key = `${release.key} ${need.target.group}`;
      if (reported.has(key)) continue;
      reported.add(key);
      const message = `Only ${release.key} has the CRD of ${formatKind(need.target)}, and ${SKIPS}.`;
      yield warning(need.object, message, { hint: UNSKIP });
    }
  },
};
