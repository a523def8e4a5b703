import { listOfLosses } from '../analysis/changes/findings';
import { isForced, mayLackProtection, orphanedBy, whyProtected } from '../analysis/changes/policy';
import type { Destruction } from '../analysis/changes/result';
import { SET_ROUTE } from '../analysis/changes/routes';
import { holdsData } from '../analysis/changes/stakes';
import { isSuspended } from '../analysis/facts/kinds';
import { FLUX_INSTANCE, KUSTOMIZATION } from '../flux/kinds';
import { layerName, type ClusterModel } from '../core/fleet';
import { formatId, isKind, type ObjectId } from '../core/identity';
import type { Manifest } from '../core/manifest';
import { error, type Problem } from '../analysis/rules/rule';

const LEAVING = new Set<Destruction['cause']>(['pruned', 'layer-removed', 'layer-renamed', 'owner-changed']);

/** An object of the model. The layer's `targetNamespace` may have given a cluster-scoped one a namespace there. */
function find({ objects }: ClusterModel, id: ObjectId): Manifest | undefined {
  return objects.get(id) ?? objects.ofKind(id).find((other) => id.namespace === undefined && other.id.name === id.name);
}

function isLayer({ layers }: ClusterModel, id: ObjectId): boolean {
  return isKind(id, KUSTOMIZATION) && layers.some(({ name, path }) => name === layerName(id) && path !== undefined);
}

/** `retain(shopData)`: the program's own name for the construct is not known, so this is a likely one. */
function call(name: string, what: string): string {
  return `  retain(${name.replace(/[^a-z\d]+(.?)/gi, (_, next: string) => next.toUpperCase()).replace(/^\d/, '_$&')}); // ${what}`;
}

/** The calls that would have prevented a loss, had they been committed. */
function protectionOf(subject: ObjectId, held: readonly Manifest[], before: ClusterModel): string[] {
  const ofLayer = (name = ''): string => call(name, `the Layer ${name}`);
  if (isLayer(before, subject)) return [ofLayer(layerName(subject))];
  const root = find(before, subject)!;
  const moved = held.flatMap(({ id, layer }) => {
    const old = find(before, id)!;
    return old.layer !== layer && !old.helm && (!whyProtected(old) || mayLackProtection(old)) ? old : [];
  });
  const isSkipped = (old: Manifest) =>
    mayLackProtection(old) ||
    before.layers.some(({ name, kustomization }) => name === old.layer && isSuspended(kustomization));
  const calls = [root, ...moved].map((old) => (isSkipped(old) ? ofLayer(old.layer) : call(old.id.name, old.key)));
  return [...new Set(calls)];
}

/** Helm deletes data that the app still holds: by an uninstall, or with a CRD or a Namespace that leaves a chart. */
function refusalInChart(
  { cause, object, release, takes, message, hint }: Destruction,
  after: ClusterModel,
): Problem | undefined {
  const isHelm = cause === 'release-replaced' || release !== undefined;
  const ids = [...(cause === 'release-pruned' ? [object] : []), ...takes.map((loss) => loss.object)];
  const held = isHelm ? ids.filter((id) => holdsData(id) && find(after, id)) : [];
  if (held.length === 0) return undefined;
  const lines = [release ? `${formatId(object)}: ${message}` : message, 'The app still holds:', ...listOfLosses(held)];
  return error(find(after, release ?? object)!, lines.join('\n'), { hint: `Undo this change for now. ${hint}` });
}

/** An error, if a destructive change takes data that the app still holds. Nobody means to delete that. */
export function refusalOf(destruction: Destruction, before: ClusterModel, after: ClusterModel): Problem | undefined {
  const { cause, object, takes, message, hint } = destruction;
  if (cause === 'release-taken') return error(find(after, object)!, message, { hint });
  if (cause === 'operator-pruned') {
    const held = takes.flatMap((loss) => find(after, loss.object) ?? []);
    const lines = [message, 'The app still holds:', ...listOfLosses(held.map(({ id }) => id))];
    return held[0] && error(after.objects.ofKind(FLUX_INSTANCE)[0] ?? held[0], lines.join('\n'), { hint });
  }
  if (cause === 'mixed-state') {
    const subject = find(after, object) ?? find(before, object)!;
    // Whoever turns force on accepts that an object without data is made again.
    const { kustomization } = before.layers.find(({ name }) => name === find(before, object)?.layer)!;
    if (isForced(subject, subject, kustomization) && takes.length === 0 && !holdsData(object)) return undefined;
    const taken = takes.length > 0 ? ['At stake with it:', ...listOfLosses(takes.map((loss) => loss.object))] : [];
    return error(subject, [message, ...taken].join('\n'), { hint: `Undo this change for now. ${hint}` });
  }
  if (!LEAVING.has(cause)) return refusalInChart(destruction, after);

  // A Kustomization that is no Layer, such as a tenant's, takes along whatever it applied.
  const isAtStake = (id: ObjectId): boolean =>
    holdsData(id) || (isKind(id, KUSTOMIZATION) && !isLayer(before, id) && !orphanedBy(find(before, id)!));
  const ids = [object, ...takes.map((loss) => loss.object)];
  const held = ids.flatMap((id) => (isAtStake(id) && find(after, id)) || []);
  if (!held[0]) return undefined;

  const others = held.filter(({ key }) => key !== formatId(object));
  const subject = find(after, object);
  const lines = [
    subject ? message : `${formatId(object)}: ${message}`,
    ...(others.length > 0 ? ['The app still holds:', ...listOfLosses(others.map(({ id }) => id))] : []),
  ];
  // retain() means nothing to Flux Operator.
  if (held.some(({ id }) => find(before, id)?.operator))
    return error(subject ?? held[0], lines.join('\n'), { hint: `Undo this change for now. ${SET_ROUTE}` });
  const calls = protectionOf(object, held, before);
  return error(subject ?? held[0], lines.join('\n'), {
    hint: [
      'Undo this change for now, and add:',
      ...calls,
      ...(calls.length > 1 ? ['or retainAll(scope) for a scope that has them all.'] : []),
      'Synthesize and commit that. Once Flux has applied it, make the change, with the protection still in place.',
    ].join('\n'),
  });
}
