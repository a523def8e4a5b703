import { isFluxGroup } from '../../../flux/api-versions';
import { isResourceSet } from '../../../flux/kinds';
import type { Finding } from '../../../core/finding';
import type { ClusterModel } from '../../../core/fleet';
import type { Manifest } from '../../../core/manifest';
import { compareIds, isKind } from '../../../core/identity';
import { crdNotReady } from '../../../analysis/rules/convergence/crd-not-ready';
import { missingCrd } from '../../../analysis/rules/convergence/missing-crd';
import { isFixed } from '../../../analysis/rules/registry';
import { wrongApiVersion } from '../../../analysis/rules/validation/wrong-api-version';
import type { ClusterPlan } from '../plan/model';

const OLDER_FLUX = 'This cluster runs an older Flux. Remove this once its objects use the newest API versions.';

/** A cluster on an older Flux has this for nearly every object. */
export const isOldFluxApi = ({ rule, object }: Finding): boolean =>
  rule === wrongApiVersion.id && isFluxGroup(object?.group ?? '');

/** Whether an error is that of an object in YAML, which a rule's level can let pass. */
export const isInYaml = ({ rule, object, file = '' }: Finding): boolean =>
  object !== undefined && !file.endsWith('.ts') && !isFixed(rule);

/** The ResourceSet that brings a layer. Only that becomes code, and its waivers count for all below it. */
function outermostSet(model: ClusterModel, name: string | undefined): Manifest | undefined {
  const layer = model.layers.find((each) => each.name === name);
  if (!layer) return undefined;
  return outermostSet(model, layer.parent) ?? (isResourceSet(layer.kustomization) ? layer.kustomization : undefined);
}

/** Waives an error of the first synth where it arose. Gives whether that is news, so that another synth may pass. */
export function addWaiver(finding: Finding, clusters: readonly ClusterPlan[]): boolean {
  const { rule, message } = finding;
  const cluster = clusters.find(({ model }) => model.name === finding.cluster);
  if (!cluster || !finding.object || isFixed(rule)) return false;
  const set = outermostSet(cluster.model, finding.layer);
  const object = set?.id ?? finding.object;
  const add = (waivers: Map<string, string>, reason: string): boolean =>
    !waivers.has(rule) && Boolean(waivers.set(rule, reason));
  if (isOldFluxApi(finding) && !isInYaml(finding)) return add(cluster.waivers, OLDER_FLUX);

  // To synth the entry is always flux-system.
  const layer = cluster.layers.find(({ model }) => model.name === (set ?? finding).layer) ?? cluster.layers[0];
  const named = layer.objects.filter(
    ({ id, written }) => isKind(id, object) && [id.name, written.id.name].includes(object.name),
  );
  const exact = named.filter(({ id }) => id.namespace === object.namespace);
  // Synth reports one cause once, so the many objects that share a CRD would come up one by one.
  const others = rule === missingCrd.id || rule === crdNotReady.id ? (finding.others ?? []) : [];
  const alike = layer.objects.filter(({ id }) => others.some((other) => compareIds(other, id) === 0));
  const targets = [...(exact.length > 0 ? exact : named), ...alike];
  const reason = `As it was before adoption: ${message.split('\n')[0]}`;
  return targets.length === 0
    ? !isInYaml(finding) && add(cluster.waivers, reason)
    : targets.map(({ waivers }) => add(waivers, reason)).includes(true);
}
