import { isFluxGroup } from '../../../flux/api-versions';
import type { Finding } from '../../../core/finding';
import { isKind } from '../../../core/identity';
import { isFixed } from '../../../analysis/rules/registry';
import type { ClusterPlan } from '../plan/model';

const OLDER_FLUX = 'This cluster runs an older Flux. Remove this once its objects use the newest API versions.';

/** Waives an error of the first synth where it arose. Gives whether that is news, so that another synth may pass. */
export function addWaiver(finding: Finding, clusters: readonly ClusterPlan[]): boolean {
  const { rule, object, message } = finding;
  const cluster = clusters.find(({ model }) => model.name === finding.cluster);
  if (!cluster || !object || isFixed(rule)) return false;
  const add = (waivers: Map<string, string>, reason: string): boolean =>
    !waivers.has(rule) && Boolean(waivers.set(rule, reason));
  if (rule === 'wrong-api-version' && isFluxGroup(object.group)) return add(cluster.waivers, OLDER_FLUX);

  // To synth the entry is always flux-system.
  const layer = cluster.layers.find(({ model }) => model.name === finding.layer) ?? cluster.layers[0];
  const named = layer.objects.filter(
    ({ id, written }) => isKind(id, object) && [id.name, written.id.name].includes(object.name),
  );
  const exact = named.filter(({ id }) => id.namespace === object.namespace);
  // Synth reports one cause once, so the objects that share it would come up one by one.
  const isShared = message.includes('The same goes for') && rule.includes('crd');
  const alike = isShared ? layer.objects.filter(({ id }) => id.group === object.group) : [];
  const targets = [...(exact.length > 0 ? exact : named), ...alike];
  const reason = `As it was before adoption: ${message.split('\n')[0]}`;
  return targets.length === 0
    ? add(cluster.waivers, reason)
    : targets.map(({ waivers }) => add(waivers, reason)).includes(true);
}
