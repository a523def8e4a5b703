import type { ClusterModel, LayerModel } from '../../core/fleet';
import { CRD, NAMESPACE, SERVICE_ACCOUNT, formatId, formatKind, isKind } from '../../core/identity';
import { stringAt } from '../../core/json';
import { definedKind, type Manifest } from '../../core/manifest';
import { groupBy } from '../../core/object-set';
import { isSuspended } from '../facts/kinds';
import type { MixedStates } from './mixed-states';
import { counterpart } from './pairs';
import { orphanedBy, whyHelmLeaves, whyNotUpdated, whyProtected } from './policy';
import { Side, type Placed } from './side';
import { isWorthNaming, stakeOf } from './stakes';

/** An object that goes because another does. */
export interface Taken {
  readonly object: Placed;
  readonly via: Placed;
  readonly certain: boolean;
}

/** Whether an object has a new owner by the time that its old one is deleted. */
type Claimed = (object: Placed) => boolean;

type Contents = Iterable<readonly [object: Placed, certain: boolean]>;

/** Follows deletions through Kustomizations, releases, Namespaces and CRDs. It reports no object twice with the same certainty. */
export class Cascade {
  private readonly deleted = new Map<string, boolean>();
  private byNamespace?: Map<string, Placed[]>;
  private byKind?: Map<string, Placed[]>;

  /** @param leaving The keys of the objects that their layer no longer lists, and whether another layer does. */
  constructor(
    private readonly live: Side,
    private readonly leaving: ReadonlyMap<string, 'moved' | 'removed'> = new Map(),
    private readonly change?: { readonly after: Side; readonly mixed: MixedStates },
  ) {}

  /** Whether an object has gone so far: for certain, or when `certain` is false at least possibly. */
  has(object: Placed, certain = false): boolean {
    const known = this.deleted.get(object.key);
    return known === true || (known === false && !certain);
  }

  /** Deletes an object, and gives what goes with it. */
  delete(root: Placed, certain: boolean, isClaimed: Claimed = () => false): Taken[] {
    this.deleted.set(root.key, certain || this.has(root, true));
    return this.follow(root, certain, (object) => this.contentsOf(object, isClaimed));
  }

  /** Gives what goes when Helm uninstalls the release of a HelmRelease that stays. */
  uninstall(release: Placed, certain: boolean): Taken[] {
    return this.follow(release, certain, (object) =>
      object === release ? this.uninstalledWith(release) : this.contentsOf(object, () => false),
    );
  }

  private follow(root: Placed, certain: boolean, contentsOf: (container: Placed) => Contents): Taken[] {
    const taken = new Map<string, Taken>();
    const queue = [{ object: root, certain }];
    for (const current of queue) {
      for (const [object, sure] of contentsOf(current.object)) {
        const next = { object, via: current.object, certain: current.certain && sure };
        if (this.has(object, next.certain)) continue;
        this.deleted.set(object.key, next.certain);
        taken.set(object.key, next);
        queue.push(next);
      }
    }
    return [...taken.values()];
  }

  /** Whether deleting an object can take others along. */
  holds(object: Placed): boolean {
    const isHolder = (this.live.layerOf(object) ?? this.live.contentsOf(object)) !== undefined;
    return isHolder || isKind(object.id, NAMESPACE) || isKind(object.id, CRD);
  }

  private *contentsOf(container: Placed, isClaimed: Claimed): Contents {
    const layer = this.live.layerOf(container);
    if (layer) yield* this.inventoryOf(layer, isClaimed);
    if (!isSuspended(container.manifest)) yield* this.uninstalledWith(container);
    // Kubernetes empties a Namespace or a CRD, whoever owns the contents and whatever Flux is told.
    for (const object of this.heldBy(container) ?? []) yield [object, true];
  }

  /** Helm deletes all that the release lists, whoever has taken it over since. */
  private *uninstalledWith(release: Placed): Contents {
    for (const object of this.live.contentsOf(release) ?? [])
      if (!whyHelmLeaves(object.manifest, 'uninstall')) yield [object, !this.live.modelOf(release)?.isUncertain];
  }

  /**
   * A Kustomization may get a new spec and apply the new commit before it is deleted. It also lingers while it is
   * deleted, so that a new parent can give it one even then.
   */
  private *inventoryOf(layer: LayerModel, isClaimed: Claimed): Contents {
    const { protection } = this.live;
    const next = this.change && counterpart(layer, this.change.after);
    const deletes = [layer, next ?? layer].map(({ kustomization }) => !orphanedBy(kustomization));
    if (!deletes.includes(true) && !protection.mayStillDelete(layer.kustomization)) return;
    const isSure = !deletes.includes(false) && !this.losesAccount(layer);
    const states = this.change?.mixed.of(layer) ?? [];
    for (const object of this.live.objectsOf(layer)) {
      const later = [
        ...(this.change?.after.find(object.key).filter((copy) => copy.layer === next) ?? []),
        ...states.flatMap(({ objects }) => objects?.get(object.key) ?? []),
      ].filter(({ manifest }) => !whyNotUpdated(manifest));
      const guards = [protection.has(object), ...later.map(({ manifest }) => whyProtected(manifest) !== undefined)];
      if (guards.every((guard) => guard === true) || isClaimed(object)) continue;
      // A new owner that relabels an object in time saves it.
      yield [object, isSure && guards.every((guard) => guard === false) && this.leaving.get(object.key) !== 'moved'];
    }
  }

  /** A Kustomization whose ServiceAccount goes first cannot delete anything. */
  private losesAccount({ kustomization }: LayerModel): boolean {
    const name = stringAt(kustomization.body, 'spec', 'serviceAccountName');
    const { namespace } = kustomization.id;
    return name !== undefined && this.leaving.get(formatId({ ...SERVICE_ACCOUNT, namespace, name })) === 'removed';
  }

  private heldBy({ id, target, manifest }: Placed): readonly Placed[] | undefined {
    const all = () => [...this.live.all, ...this.live.installed];
    if (isKind(id, NAMESPACE)) {
      this.byNamespace ??= groupBy(all(), (object) => object.target + (object.id.namespace ?? ''));
      return this.byNamespace.get(target + id.name);
    }
    if (!isKind(id, CRD)) return undefined;
    this.byKind ??= groupBy(all(), (object) => object.target + formatKind(object.id));
    return this.byKind.get(target + formatKind(definedKind(manifest)));
  }
}

/** What Flux deletes, apart from its Kustomization, when a layer leaves the repository. */
export function deletedWithLayer(cluster: ClusterModel, name: string): Manifest[] {
  const side = new Side(cluster);
  const layer = side.layers.get(name);
  const kustomization = layer && side.find(layer.kustomization.key)[0];
  if (!kustomization || whyProtected(kustomization.manifest)) return [];
  const doomed = new Cascade(side).delete(kustomization, true).map(({ object }) => object.manifest);
  return doomed.filter(isWorthNaming).sort((a, b) => stakeOf(a.id) - stakeOf(b.id));
}
