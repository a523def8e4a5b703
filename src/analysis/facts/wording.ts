import { joinWords } from '../../core/text';
import { KUSTOMIZATION } from '../../flux/kinds';
import { layerName } from '../../core/fleet';
import { formatId, formatKind, formatName, isKind, type ObjectId } from '../../core/identity';
import type { Manifest } from '../../core/manifest';
import { soundsClusterScoped } from './kinds';
import type { Need, Purpose } from './needs';
import type { Provider } from './provider-index';

const ROLES: Partial<Record<Purpose, string>> = {
  source: 'its source ',
  valuesFrom: 'values from ',
  substituteFrom: 'variables from ',
  decryption: 'the decryption key in ',
  kubeConfig: 'the kubeconfig in ',
  roleBinding: 'a role binding for ',
  webhook: 'to be admitted by ',
};

/** `layer apps` for a Kustomization, and the full identity for anything else. */
export function nameOf(id: ObjectId): string {
  if (isKind(id, KUSTOMIZATION)) return `layer ${layerName(id)}`;
  return formatId(soundsClusterScoped(id) ? { ...id, namespace: undefined } : id);
}

/** An object's name, with its release if a chart holds it. */
export function describeObject({ id, helm }: Manifest): string {
  return helm ? `${formatId(id)} in release ${formatName(helm.release)}` : nameOf(id);
}

/** The kind of a need for a CRD. A chart may ask for a group and name no kind. */
export const describeApi = (api: ObjectId): string => (api.kind === '*' ? api.group : formatKind(api));

/** What is needed: `its CRD`, `values from ConfigMap shop/api`. */
export function describeTarget({ object, purpose, target }: Need): string {
  if (purpose === 'crd' && !isKind(target, object.id)) return `the API ${describeApi(target)}`;
  return purpose === 'crd' ? 'its CRD' : `${ROLES[purpose] ?? ''}${nameOf(target)}`;
}

/** `ClusterIssuer.cert-manager.io main needs its CRD from HelmRelease.helm.toolkit.fluxcd.io ops/cert-manager`. */
export function describeNeed(need: Need, provider?: Provider): string {
  const who = describeObject(need.object);
  if (need.purpose === 'dependsOn') return `${who} depends on ${describeTarget(need)}`;
  if (need.purpose === 'order') return `${who} is declared to come after ${describeTarget(need)}`;
  if (need.purpose === 'consumer') return `${who} binds only once a Pod mounts it`;
  if (need.purpose === 'healthChecks') return `${who} has a health check on ${describeTarget(need)}`;
  const isOther = provider && (provider.viaController || need.purpose === 'roleBinding');
  const from = isOther ? `${need.purpose === 'crd' ? ' from' : ', made by'} ${nameOf(provider.object.id)}` : '';
  return `${who} needs ${describeTarget(need)}${from}`;
}

/** `a, b and c`, or `a, b, c and 4 more`. */
export function listOf(names: readonly string[], limit = 3): string {
  const shown = names.length > limit + 1 ? [...names.slice(0, limit), `${names.length - limit} more`] : names;
  return joinWords(shown, 'and');
}
