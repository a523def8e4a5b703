import type { Finding } from '../../core/finding';
import type { ClusterModel, Unseen } from '../../core/fleet';
import { isKind } from '../../core/identity';
import { stringAt } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { findingsOf } from '../../core/rule';
import { waiversOf } from '../../core/waivers';
import { HELM_RELEASE, KUSTOMIZATION } from '../../flux/kinds';
import { allows } from '../../flux/semver';
import { kubernetesOf } from '../../kubernetes/releases';
import { metadataOf, type ChartFiles } from '../../repository/charts/archive';
import type { Failed, Skipped } from '../../repository/charts/rendered';
import { isSuspended } from '../facts/kinds';
import { chartFails } from '../rules/helm/chart-fails';

/** How many minors a cluster that does not name its Kubernetes may be away from the default. */
const NEAR = 3;

function mayRunAnother(cluster: ClusterModel, { key }: Manifest): boolean {
  const chart = cluster.charts?.get(key)?.chart;
  if (cluster.kubernetes !== undefined || !chart) return false;
  const range = stringAt(metadataOf(chart.files() as ChartFiles), 'kubeVersion') ?? '';
  const lowest = Number(kubernetesOf(cluster).split('.')[1]) - NEAR;
  return Array.from({ length: 2 * NEAR + 1 }, (_, i) => `1.${lowest + i}.99`).some((version) => allows(range, version));
}

/** What is said of the releases that were not rendered, and of what rendered ones leave to Flux. */
export function reportOf(
  cluster: ClusterModel,
  unrendered: ReadonlyMap<Manifest, Failed | Skipped>,
): { findings: Finding[]; unseen: Unseen[] } {
  const findings: Finding[] = [];
  const unseen: Unseen[] = [];
  for (const [release, outcome] of unrendered) {
    const { id, key, origin, layer = '' } = release;
    const place = { layer, origin, subject: key, release: id };
    if (outcome.status === 'skipped') {
      const { cause, description, missingTool, isLocked } = outcome;
      const refused = isLocked && cause !== 'unknown' && { refused: true as const };
      unseen.push({ ...place, cause: 'chart', description, ...(missingTool && { missingTool }), ...refused });
      continue;
    }
    const { stage, message, field } = outcome;
    const isGuessed = stage === 'kube-version' && mayRunAnother(cluster, release);
    const isCertain = outcome.isCertain && !isGuessed && !isSuspended(release);
    const hint = isGuessed
      ? "That version is only the default. An app's Cluster can give its own as `kubernetes`."
      : outcome.hint;
    // The release's waivers also count where the fault is in its source.
    const object = { ...outcome.object, waivers: [...waiversOf(outcome.object), ...waiversOf(release)] };
    const problem = { severity: isCertain ? 'error' : 'warning', object, message, field, hint } as const;
    findings.push(...findingsOf([problem], chartFails, cluster.name));
    unseen.push({ ...place, cause: isCertain ? 'chart-failed' : 'chart', description: message.split('\n')[0]! });
  }

  const followed = new Set(cluster.layers.map(({ kustomization }) => kustomization.key));
  for (const { objects } of cluster.releases?.values() ?? []) {
    for (const { id, key, origin, layer = '' } of objects) {
      if (
        !followed.has(key) &&
        (id.kind === 'ResourceSet' || [KUSTOMIZATION, HELM_RELEASE].some((kind) => isKind(id, kind)))
      )
        unseen.push({ layer, origin, cause: 'generated', description: `${key}, from a chart, makes further objects.` });
    }
  }
  return { findings, unseen };
}
