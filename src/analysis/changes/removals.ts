import { KUSTOMIZATION } from '../../flux/kinds';
import type { LayerModel } from '../../core/fleet';
import { CRD, NAMESPACE, isKind } from '../../core/identity';
import { jsonEquals, listAt, stringAt, valueAt } from '../../core/json';
import { groupBy } from '../../core/object-set';
import { isSuspended } from '../facts/kinds';
import { Cascade } from './deletions';
import { consequenceOf, destructionOf, lossesOf, type Verdict } from './destruction';
import { mayHide } from './gaps';
import { counterpart, type Pairing } from './pairs';
import { ignoredBy, isCreatedOnce, mayLackProtection, orphanedBy, prunes, whyProtected } from './policy';
import type { Destruction } from './result';
import { LAYER_ROUTE, MOVE_ROUTE, REMOVAL_ROUTE, SKIPPED_ROUTE } from './routes';
import type { Placed, Side } from './side';

/** An object that its layer stops listing, and so prunes. */
interface Stale {
  readonly object: Placed;
  /** The same object in its new layer. */
  readonly next?: Placed;
  readonly certain: boolean;
  /** Why it is, or is not, certain. */
  readonly why?: string;
}

/** Works out what Flux deletes because objects leave their layers. */
export class Removals {
  readonly destructions: Destruction[] = [];
  readonly cascade: Cascade;
  private readonly moves: Map<Placed, Placed>;
  private readonly newLayersByPath: Map<string | undefined, LayerModel[]>;

  constructor(
    private readonly before: Side,
    private readonly after: Side,
    { moved, removed }: Pairing,
  ) {
    this.moves = new Map(moved.map((pair) => [pair.before, pair.after]));
    const newLayers = [...after.layers.values()].filter((layer) => !counterpart(layer, before));
    this.newLayersByPath = groupBy(newLayers, (layer) => layer.path);
    const leaving = [...this.moves.keys(), ...removed];
    this.cascade = new Cascade(
      before,
      new Map(leaving.map((object) => [object.key, this.moves.has(object) ? 'moved' : 'removed'])),
      after,
    );

    // Containers come first, so that their contents are listed under them rather than one by one.
    const rank = ({ object: { id } }: Stale) => [CRD, NAMESPACE, KUSTOMIZATION].findIndex((kind) => isKind(id, kind));
    const stale = leaving.flatMap((object) => this.staleOf(object) ?? []);
    stale.sort((a, b) => Number(b.certain) - Number(a.certain) || rank(b) - rank(a));
    for (const item of stale) if (!this.cascade.has(item.object, item.certain)) this.prune(item);
  }

  /** Why an object that left the repository stays in the cluster, if it does. */
  whyOrphaned(object: Placed): string | undefined {
    if (this.cascade.has(object)) return undefined;
    const { layer, manifest } = object;
    const protection = whyProtected(manifest);
    if (protection) return protection;
    if (counterpart(layer, this.after)) return `layer ${layer.name} has prune: false`;
    const setting = orphanedBy(layer.kustomization);
    return setting ? `layer ${layer.name} has ${setting}` : `the Kustomization of layer ${layer.name} stays too`;
  }

  private staleOf(object: Placed): Stale | undefined {
    if (!whyProtected(object.manifest)) return this.unprotected(object);
    const stale = this.moves.has(object) && mayLackProtection(object.manifest) ? this.unprotected(object) : undefined;
    return stale && { ...stale, certain: false, why: 'Its protection counts only if it was created with it.' };
  }

  private unprotected(object: Placed): Stale | undefined {
    const next = this.moves.get(object);
    const old = object.layer;
    const owner = counterpart(old, this.after);
    if (!owner) {
      // The rest of a layer that is gone follows its Kustomization, in the cascade.
      const isRaced = !next && this.outlivedByFolder(old);
      const why = 'Its folder is still there, so the old Kustomization may prune it before it is deleted itself.';
      return isRaced ? { object, certain: false, why } : undefined;
    }

    const [pruned, prunesNow] = [prunes(old.kustomization), prunes(owner.kustomization)];
    if (!pruned && !prunesNow) return undefined;
    if (isSuspended(owner.kustomization)) {
      const why = `Layer ${owner.name} is suspended, so this happens when it is resumed.`;
      return prunesNow ? { object, next, certain: false, why } : undefined;
    }
    if (pruned !== prunesNow) {
      const why = `Pruning is turned ${prunesNow ? 'on' : 'off'} in the same change, and the layer may reconcile before or after its new setting arrives.`;
      return { object, next, certain: false, why };
    }
    if (mayHide(this.after.gaps.get(owner.name), this.before.gaps.get(old.name))) {
      return {
        object,
        next,
        certain: false,
        why: 'It survives if it is in the part of the layer that cannot be read.',
      };
    }
    return next ? { object, next, ...raceOf(owner, next, this.before) } : { object, certain: true };
  }

  private outlivedByFolder({ kustomization, path }: LayerModel): boolean {
    return path !== undefined && this.newLayersByPath.has(path) && prunes(kustomization) && !isSuspended(kustomization);
  }

  private prune(stale: Stale): void {
    const { object, next } = stale;
    const takes = lossesOf(this.cascade.delete(object, stale.certain), this.after);
    const layer = this.before.layerOf(object);
    const isBlind =
      layer !== undefined &&
      this.before.gaps.has(layer.name) &&
      !(orphanedBy(layer.kustomization) && orphanedBy(next?.manifest ?? layer.kustomization));
    // Deleting a Kustomization that takes nothing along is the second commit of the safe route.
    if (layer && takes.length === 0 && !isBlind) return;

    const verdict = layer && !next ? this.layerVerdict(layer, stale) : objectVerdict(stale, layer);
    const sentences = [
      ...verdict.sentences,
      isBlind && 'Objects of it that could not be read are not listed.',
      layer === this.before.entry && "This is the cluster's own Kustomization: Flux would delete all that it manages.",
    ];
    const certain = stale.certain && (!layer || isBlind || takes.some((loss) => loss.certain));
    this.destructions.push(destructionOf(next ?? object, { ...verdict, certain, sentences, takes }));
  }

  private layerVerdict(layer: LayerModel, { certain, why }: Stale): Omit<Verdict, 'certain'> {
    const name = this.newNameOf(layer);
    const deletes = `Flux ${certain ? 'deletes' : 'may delete'}`;
    if (name === undefined) {
      const sentences = [`Layer ${layer.name} is removed. ${deletes} its Kustomization and what that applied.`, why];
      return { cause: 'layer-removed', effect: 'delete', sentences, hint: LAYER_ROUTE };
    }
    const sentences = [
      `Layer ${layer.name} is renamed to ${name}.`,
      `${deletes} the old Kustomization, and with it each object that the new one has not taken over yet.`,
      why,
    ];
    return { cause: 'layer-renamed', effect: 'recreate', sentences, hint: LAYER_ROUTE };
  }

  /** The new layer that has most of a removed layer's objects, or its folder. */
  private newNameOf(layer: LayerModel): string | undefined {
    const objects = this.before.objectsOf(layer);
    for (const [heir, share] of groupBy(objects, (object) => this.moves.get(object)?.layer)) {
      if (heir && !counterpart(heir, this.before) && share.length * 2 >= objects.length) return heir.name;
    }
    return layer.path === undefined ? undefined : this.newLayersByPath.get(layer.path)?.[0]?.name;
  }
}

/** Whether a layer applies no revision before another has. */
function follows({ kustomization: { body, id } }: LayerModel, { kustomization: first }: LayerModel): boolean {
  const waits = listAt(body, 'spec', 'dependsOn').some(
    (entry) =>
      stringAt(entry, 'name') === first.id.name &&
      (stringAt(entry, 'namespace') ?? id.namespace) === first.id.namespace &&
      stringAt(entry, 'readyExpr') === undefined,
  );
  return waits && jsonEquals(valueAt(body, 'spec', 'sourceRef'), valueAt(first.body, 'spec', 'sourceRef'));
}

/** Whether the old owner of an object is sure to prune it before the new owner has claimed it. */
function raceOf(owner: LayerModel, next: Placed, before: Side): Pick<Stale, 'certain' | 'why'> {
  const heir = next.layer;
  if (isCreatedOnce(next.manifest) || ignoredBy(next.manifest) || isSuspended(heir.kustomization)) {
    return { certain: true, why: `Layer ${heir.name} does not update it, so it never takes it over.` };
  }
  return follows(heir, owner) && follows(counterpart(heir, before) ?? heir, owner)
    ? { certain: true, why: `Layer ${heir.name} depends on ${owner.name}, so the pruning always comes first.` }
    : { certain: false, why: `It survives only if ${heir.name} happens to reconcile first.` };
}

function objectVerdict({ object, next, certain, why }: Stale, layer?: LayerModel): Omit<Verdict, 'certain'> {
  const deletes = certain ? 'deletes' : 'may delete';
  const from = object.layer.name;
  const consequence = layer ? 'What it applied goes with it.' : consequenceOf(object);
  const skipped = mayLackProtection(object.manifest) ? SKIPPED_ROUTE : undefined;
  if (!next) {
    const sentences = [`It is no longer in layer ${from}, so Flux ${deletes} it.`, why, consequence];
    return { cause: 'pruned', effect: 'delete', sentences, hint: skipped ?? REMOVAL_ROUTE };
  }
  const to = next.layer.name;
  const sentences = [
    `It changes owner, from layer ${from} to ${to}: ${from} ${deletes} it before ${to} creates it again.`,
    why,
    consequence,
  ];
  return { cause: 'owner-changed', effect: 'recreate', sentences, hint: layer ? LAYER_ROUTE : (skipped ?? MOVE_ROUTE) };
}
