import { LEGACY_HELM_RELEASE } from '../../flux/api-versions';
import { HELM_RELEASE, IMAGE_UPDATE_AUTOMATION } from '../../flux/kinds';
import { retriesInstall } from '../../flux/release';
import { prepare, withModels } from '../../analysis/analyze';
import type { Finding } from '../../core/finding';
import type { Unseen } from '../../core/fleet';
import { isKind } from '../../core/identity';
import { listAt, stringAt, valueAt } from '../../core/json';
import { inferDependencies } from '../../analysis/convergence/infer';
import { offeredDefault, offeredDependency } from '../../analysis/rules/commands';
import { fileFinding } from '../../core/rule';
import { clampPath } from '../../repository/files';
import { count } from '../../core/report/terminal';
import { gitRootOf } from '../../core/system/git';
import { displayPath } from '../../core/system/paths';
import { adoptedIn, type ClusterPlan } from './plan/model';
import type { AdoptResult } from './types';

/** The defaults and dependencies that fluxcdk would add, and adoption has not. */
export function offersFor(plan: ClusterPlan): Finding[] {
  const { model, layers } = plan;
  const { cluster, catalog } = prepare(withModels(model, model.releases));
  const inferred = new Map(inferDependencies(cluster, catalog).layers.map((layer) => [layer.name, layer]));
  const offer = { severity: 'warning', cluster: model.name } as const;
  const dependencies = layers.slice(1).flatMap(({ model: { name, kustomization } }): Finding[] => {
    const declared = new Set(listAt(kustomization.body, 'spec', 'dependsOn').map((entry) => stringAt(entry, 'name')));
    const added = inferred.get(name)?.edges?.filter(({ on }) => !declared.has(on.split('/').at(-1))) ?? [];
    const hint = 'Add it to `dependsOn`, or take `inferDependencies: false` out of main.ts.';
    const details = { ...offer, object: kustomization.id, layer: name, hint };
    return added.map(({ on, reasons: [reason = ''] }) =>
      fileFinding(offeredDependency, `It could wait for layer ${on}. ${reason}`.trim(), details),
    );
  });

  const slow = layers.slice(1).filter(({ model }) => !valueAt(model.kustomization.body, 'spec', 'retryInterval'));
  const stalling = adoptedIn(plan).filter(({ id, written }) => isKind(id, HELM_RELEASE) && !retriesInstall(written));
  const offerDefault = (amount: number, noun: string, lack: string, hint: string): Finding[] =>
    amount > 0 ? [fileFinding(offeredDefault, `${count(amount, noun)} with ${lack}.`, { ...offer, hint })] : [];
  return [
    ...dependencies,
    ...offerDefault(
      slow.length,
      'layer',
      'no retryInterval, so one early failure costs a whole interval',
      'Take `layer: false` out of main.ts, and check with `fluxcdk diff`.',
    ),
    ...offerDefault(
      stalling.length,
      'release',
      'no retries, so a failed install stalls',
      'Set spec.install.remediation.retries, or for HelmApps take `release: false` out of main.ts.',
    ),
  ];
}

export interface Switch extends Pick<AdoptResult, 'files' | 'upgrades'> {
  readonly output: string;
  readonly root: string;
  readonly layers: string;
  /** Files of an entry that the project does not replace, and that are in its way. */
  readonly inTheWay: readonly string[];
}

export const OBSOLETE_FILE = 'obsolete-files.txt';

/** Whether something that could not be followed may lead to further folders of this repository. */
function mayReadHere({ cause, isElsewhere }: Unseen): boolean {
  if (cause === 'other-source') return !isElsewhere;
  return cause === 'generated' || cause === 'build-failed' || cause === 'overlay';
}

export function stepsOf(
  plans: readonly ClusterPlan[],
  { output, root, layers, files, upgrades, inTheWay }: Switch,
): string[] {
  const objects = plans.flatMap(({ model }) => model.objects.all);
  const limited = objects.filter(
    ({ id, body }) =>
      isKind(id, IMAGE_UPDATE_AUTOMATION) && clampPath(stringAt(body, 'spec', 'update', 'path') ?? '') !== '',
  );
  const isUpgraded = upgrades.changes.length > 0;
  const replaces = files.replaced.length > 0 ? ` That replaces ${files.replaced.join(', ')}.` : '';
  const unread = plans.flatMap(({ model }) => model.unseen).filter(mayReadHere);
  const caution =
    unread.length > 0
      ? ` First check that nothing in ${[...new Set(unread.map(({ layer }) => layer))].join(', ')} needs them: not all of that could be followed.`
      : '';
  const shown = (folder: string): string =>
    displayPath(folder) === '.' ? 'the working directory' : displayPath(folder);
  const isInner = (gitRootOf(root) ?? root) !== root;
  const steps = [
    isUpgraded && 'Check that each cluster runs a Flux that serves the new API versions.',
    isUpgraded &&
      objects.some(({ id }) => isKind(id, LEGACY_HELM_RELEASE)) &&
      "Stop Flux v1's Helm operator for good. While it runs, deleting an old HelmRelease uninstalls the release.",
    `Copy all of ${shown(output)}, hidden files too, over ${shown(root)}.${replaces} Delete ${inTheWay.length > 0 ? `only ${inTheWay.join(', ')}` : 'nothing'}.`,
    `There, run \`npm install\`, \`npx fluxcdk synth --check\` and \`npx fluxcdk diff${isInner ? ' --root .' : ''}\`.`,
    limited.length > 0 &&
      `Image markers are now in ${layers}/ and in the entries' own files. Set spec.update.path of ${[...new Set(limited.map(({ id }) => id.name))].join(' and ')} so that it covers them, and synthesize, or Flux updates only the old files.`,
    'Commit and push. The old folders have to stay whole in this commit: a Kustomization that has not got its new path yet still builds its old one, and prunes whatever is missing there.',
    'Wait until `flux get kustomizations --all-namespaces` shows each one ready at that commit, in every cluster.',
    files.obsolete.length > 0 &&
      `In a second commit, delete the ${count(files.obsolete.length, 'file')} that nothing reads any more: \`git rm --pathspec-from-file=${OBSOLETE_FILE}\`, and then that list.${caution}`,
  ];
  return steps.filter((step) => typeof step === 'string');
}
