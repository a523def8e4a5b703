import { isFluxGroup } from '../../../flux/api-versions';
import type { Finding } from '../../../core/finding';
import { formatId, formatKind, isKind } from '../../../core/identity';
import { crdNotReady } from '../../../analysis/rules/convergence/crd-not-ready';
import { missingCrd } from '../../../analysis/rules/convergence/missing-crd';
import { isFixed } from '../../../analysis/rules/registry';
import { wrongApiVersion } from '../../../analysis/rules/validation/wrong-api-version';
import { adoptedIn, type ClusterPlan } from '../plan/model';

const OLDER_FLUX = 'It runs an older Flux.';

/** A cluster on an older Flux has this for nearly every object. */
export const isOldFluxApi = ({ rule, object }: Finding): boolean =>
  rule === wrongApiVersion.id && isFluxGroup(object?.group ?? '');

/** Waives an error of the first synth for just its objects. Gives whether that is news, so that another synth may pass. */
export function addWaiver(finding: Finding, clusters: readonly ClusterPlan[]): boolean {
  const { rule, release, object } = finding;
  const cluster = clusters.find(({ model }) => model.name === finding.cluster);
  if (!cluster || !object || isFixed(rule)) return false;
  const add = <Value>(waivers: Map<string, Value>, key: string, value: Value): boolean =>
    !waivers.has(key) && Boolean(waivers.set(key, value));
  if (isOldFluxApi(finding) && !release) {
    const only = { group: object.group, kind: object.kind };
    return add(cluster.waivers, formatKind(only), { rule, reason: OLDER_FLUX, only });
  }

  const reason = `As it was before adoption: ${finding.message.replace(/ \([^()]*\.ts:\d+\)|\n.*/g, '')}`;
  // Synth reports one cause once, so the many objects that share a CRD would come up one by one.
  const others = rule === missingCrd.id || rule === crdNotReady.id ? (finding.others ?? []) : [];
  const news = [{ ...object, release }, ...others].flatMap((each) => {
    const { group, kind, namespace, name } = each.release ?? each;
    const only = { group, kind, namespace, name };
    // A finding from before the variables are filled in has the name as it is written.
    const inCode = adoptedIn(cluster).filter(
      ({ id, written }) => isKind(id, only) && id.namespace === namespace && [id.name, written.id.name].includes(name),
    );
    if (inCode.length > 0) return inCode.map(({ waivers }) => add(waivers, rule, reason));
    return add(cluster.waivers, `${rule} ${formatId(only)}`, { rule, reason, only });
  });
  return news.includes(true);
}
