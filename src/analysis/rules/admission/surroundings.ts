import type { ClusterModel } from '../../../core/fleet';
import { NAMESPACE, formatKind, isKind, parseApiVersion, type GroupKind, type ObjectId } from '../../../core/identity';
import { listAt, stringAt, valueAt } from '../../../core/json';
import { isUnknown, type Manifest } from '../../../core/manifest';
import { groupBy } from '../../../core/object-set';
import { once } from '../../../core/stored-kind';
import { helmWaitsFor } from '../../../flux/helm-install';
import { POD_TEMPLATES } from '../../../kubernetes/admission/pods';
import type { Event } from '../../convergence/events';
import type { Timeline } from '../../convergence/timeline';
import { unknownProvidersOf } from '../../convergence/unknown-providers';
import { waitsForAll } from '../../facts/kinds';
import type { Layer, Placed } from '../../facts/provider-index';
import type { RuleContext } from '../rule';

export const surroundingsOf = (_: ClusterModel, { simulation }: RuleContext): Surroundings =>
  new Surroundings(simulation.timeline);

/** The API server judges an object by others. This finds them, and tells which are there in time. */
export class Surroundings {
  private readonly all = once(() => this.timeline.index.everything());
  private readonly kinds = once(() => groupBy(this.all(), ({ object }) => formatKind(object.id)));
  private readonly namespaces = once(() => groupBy(this.all(), (place) => homeOf(place)));
  private readonly unknowns = once(() => unknownProvidersOf(this.timeline));

  constructor(readonly timeline: Timeline) {}

  ofKind(...kinds: GroupKind[]): Placed[] {
    return kinds.flatMap((kind) => this.kinds().get(formatKind(kind)) ?? []);
  }

  /** All that shares a namespace with an object, the Namespace included. */
  beside(place: Placed): readonly Placed[] {
    return this.namespaces().get(homeOf(place)) ?? [];
  }

  /** Whether one object is sure to be in the cluster before the stage of another is written. */
  precedes(first: Placed, then: Placed): boolean {
    const [a, b] = [this.timeline.applied(first), this.timeline.applied(then)];
    return a !== b && this.timeline.follows(b, a);
  }

  /** The layer that is ready only once this workload's Pods run or, if Helm waits for them, that of its release. */
  awaiting({ object, layer }: Placed): Layer | undefined {
    // kstatus takes these for healthy whatever becomes of their Pods.
    const isManual = stringAt(object.body, 'spec', 'updateStrategy', 'type') === 'OnDelete';
    if (['CronJob', 'ReplicationController', isManual && 'StatefulSet'].includes(object.id.kind)) return undefined;
    const release = object.helm && this.timeline.index.releaseAround(object)?.object;
    if (release) return helmWaitsFor(release, object) && !hasOwnHealthTest(release, object.id) ? layer : undefined;
    return [layer, ...this.timeline.index.layers].find(
      ({ kustomization, targetCluster }) =>
        targetCluster === layer.targetCluster &&
        !hasOwnHealthTest(kustomization, object.id) &&
        (waitsForAll(kustomization)
          ? kustomization === layer.kustomization
          : healthChecksOf(kustomization).some(
              (id) => isKind(id, object.id) && id.name === object.id.name && id.namespace === object.id.namespace,
            )),
    );
  }

  /** Where an object that no file shows could come from, other than after `event`. */
  sourceOf(target: Omit<ObjectId, 'name'>, { object }: Placed, event: Event): string | undefined {
    const need = { object, purpose: 'reference', target: { ...target, name: '' } } as const;
    return this.unknowns().find((each) => each.couldMeet(need) && !this.timeline.follows(each.event, event))
      ?.description;
  }

  /** A doubt, if patches that were not followed may change one of these objects. */
  patchesOn(...places: Placed[]): string | undefined {
    const patched = this.timeline.index.cluster.unseen.find(
      ({ cause, layer }) => ['patches', 'overlay'].includes(cause) && places.some((each) => each.layer.name === layer),
    );
    return patched && `the patches of layer ${patched.layer} may change that`;
  }
}

/** A key for the namespace that an object is in, or that it is. */
export function homeOf({ object: { id }, layer }: Placed): string {
  return layer.targetCluster + (isKind(id, NAMESPACE) ? id.name : (id.namespace ?? ''));
}

/** Whether an object leads to a Pod as it stands. */
export function makesPods({ id, body }: Manifest): boolean {
  if (!POD_TEMPLATES.has(formatKind(id))) return false;
  const isIdle = ['replicas', 'parallelism'].some((key) => valueAt(body, 'spec', key) === 0);
  return !isIdle && !['suspend', 'paused'].some((key) => valueAt(body, 'spec', key) === true);
}

export const scaleTargetOf = ({ object }: Placed): string | undefined =>
  stringAt(object.body, 'spec', 'scaleTargetRef', 'name');

/** The fewest Pods that a workload keeps, whatever scales it. */
export function replicasOf(object: Manifest, scalers: readonly Placed[] = []): number {
  const replicas = isUnknown(object, ['spec', 'replicas']) ? 0 : (valueAt(object.body, 'spec', 'replicas') ?? 1);
  const floors = scalers.map(({ object: { id, body } }) =>
    id.kind === 'HorizontalPodAutoscaler' ? (valueAt(body, 'spec', 'minReplicas') ?? 1) : 0,
  );
  return Math.min(...[replicas, ...floors].map((count) => (Number.isInteger(count) ? Number(count) : 0)));
}

export function healthChecksOf({ body }: Manifest): ObjectId[] {
  return listAt(body, 'spec', 'healthChecks').map((check) => ({
    // An entry without an apiVersion is for a workload.
    group: parseApiVersion(stringAt(check, 'apiVersion') ?? 'apps/v1').group,
    kind: stringAt(check, 'kind') ?? '',
    namespace: stringAt(check, 'namespace'),
    name: stringAt(check, 'name') ?? '',
  }));
}

export function hasOwnHealthTest({ body }: Manifest, { kind }: GroupKind): boolean {
  return listAt(body, 'spec', 'healthCheckExprs').some((entry) => (stringAt(entry, 'kind') ?? kind) === kind);
}
