import type { ClusterModel } from '../core/fleet';
import { stringAt, valueAt } from '../core/json';
import type { Manifest } from '../core/manifest';
import { groupBy } from '../core/object-set';
import { surelyBehaves } from './behaviour';
import { hasGate } from './flags';
import { HELM_RELEASE } from './kinds';
import { fluxOf } from './releases';

// How helm-controller installs a chart: `crds/`, the pre-install hooks, the templates, then the post-install hooks.
// Install in https://github.com/fluxcd/helm-controller/blob/v1.5.5/internal/action/install.go
// RunWithContext, performInstall in https://github.com/helm/helm/blob/v4.2.4/pkg/action/install.go

const annotation = ({ body }: Manifest, key: string): string => stringAt(body, 'metadata', 'annotations', key) ?? '';
const isSet = ({ body }: Manifest, option: string): boolean => valueAt(body, 'spec', 'install', option) === true;

/** Whether a hook runs at an event, such as `pre-install`. */
function runsAt(hook: Manifest, event: string): boolean {
  const events = annotation(hook, 'helm.sh/hook').toLowerCase().split(',');
  return hook.helm?.from === 'hook' && events.some((each) => each.trim() === event);
}

/** What an install applies after `crds/`, in batches. Helm waits for each before it goes on to the next. */
export function installSteps(release: Manifest, objects: readonly Manifest[]): Manifest[][] {
  const weightOf = (hook: Manifest): number => Number(annotation(hook, 'helm.sh/hook-weight')) || 0;
  const hooks = (event: string, but?: string): Manifest[][] => {
    const own = objects.filter((each) => runsAt(each, event) && !(but && runsAt(each, but)));
    const byWeight = [...groupBy(isSet(release, 'disableHooks') ? [] : own, weightOf)];
    return byWeight.sort(([a], [b]) => a - b).map(([, batch]) => batch);
  };
  const templates = objects.filter(({ helm }) => helm?.from === 'templates');
  return [...hooks('pre-install'), templates, ...hooks('post-install', 'pre-install')];
}

/** Whether the install goes on only once this object is healthy. */
export function helmWaitsFor(release: Manifest, { id, helm }: Manifest): boolean {
  // WatchUntilReady in https://github.com/helm/helm/blob/v4.2.4/pkg/kube/statuswait.go
  if (helm?.from === 'hook') return id.kind === 'Job' || id.kind === 'Pod';
  return !isSet(release, 'disableWait') && !(id.kind === 'Job' && isSet(release, 'disableWaitForJobs'));
}

/** Whether the install is sure to use server-side apply, which refuses what a create would drop or let pass. */
export function appliesOnServer({ body }: Manifest, cluster: ClusterModel): boolean {
  const setting = valueAt(body, 'spec', 'install', 'serverSideApply');
  if (typeof setting === 'boolean') return setting;
  return surelyBehaves(fluxOf(cluster), 'helmAppliesOnServer') && !hasGate(cluster, HELM_RELEASE, 'UseHelm3Defaults');
}

/** Whether the install takes over an object that exists already, rather than fail on it. */
export const takesOwnership = (release: Manifest): boolean => !isSet(release, 'disableTakeOwnership');
