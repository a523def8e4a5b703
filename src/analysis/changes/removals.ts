import { KUSTOMIZATION, RESOURCE_SET, isResourceSet } from '../../flux/kinds';
import type { LayerModel } from '../../core/fleet';
import { CRD, NAMESPACE, isKind } from '../../core/identity';
import type { Manifest } from '../../core/manifest';
import { groupBy } from '../../core/object-set';
import { isSuspended } from '../facts/kinds';
import { Cascade } from './deletions';
import { consequenceOf, destructionOf, lossesOf, type Verdict } from './destruction';
import { mayHide } from './gaps';
import type { InstanceChange } from './instance';
import { describeLag } from './mixed-losses';
import type { MixedState, MixedStates } from './mixed-states';
import { counterpart, type Pairing } from './pairs';
import { lacksNamespace } from './no-namespace';
import { ignoredBy, mayLackProtection, orphanedBy, prunes, whyNotUpdated, whyProtected } from './policy';
import type { Destruction } from './result';
import { LAYER_ROUTE, MOVE_ROUTE, REMOVAL_ROUTE, SET_ROUTE, SKIPPED_ROUTE } from './routes';
import type { Placed, Side } from './side';

/** An object that its layer stops listing, and so prunes. */
interface Stale {
  readonly object: Placed;
  /** The same object in its new layer. */
  readonly next?: Placed;
  /** The specs with which its layer would prune it. */
  readonly pruners: readonly Manifest[];
  readonly certain: boolean;
  /** Why it is, or is not, certain. */
  readonly why?: string;
}

// https://github.com/controlplaneio-fluxcd/flux-operator/blob/main/docs/guides/operator/operator-migration.md
const HANDOVER: Verdict = {
  cause: 'pruned',
  effect: 'delete',
  certain: false,
  sentences: [
    'The objects of flux bootstrap leave in the change that adds the instance.',
    'They stay if it was applied by hand and Flux Operator has taken them over, which the files cannot show.',
    'Otherwise Flux may prune itself, and with that all that it manages.',
  ],
  hint: 'Use two commits: first add the instance; then, once it is ready, remove these objects.',
};

/** Works out what Flux deletes because objects leave their layers. */
export class Removals {
  readonly destructions: Destruction[] = [];
  readonly cascade: Cascade;
  private readonly moves: Map<Placed, Placed>;
  /** What is pruned unless Flux Operator already has it. */
  private readonly handedOver: readonly Placed[];

  constructor(
    private readonly before: Side,
    private readonly after: Side,
    private readonly mixed: MixedStates,
    { moved, removed }: Pairing,
    private readonly instance: InstanceChange,
  ) {
    this.moves = new Map(moved.map((pair) => [pair.before, pair.after]));
    const leaving = [...this.moves.keys(), ...removed];
    this.cascade = new Cascade(
      before,
      new Map(leaving.map((object) => [object.key, this.moves.has(object) ? 'moved' : 'removed'])),
      { after, mixed },
    );

    // Containers come first, so that their contents are listed under them rather than one by one.
    const rank = ({ object: { id } }: Stale) =>
      [CRD, NAMESPACE, KUSTOMIZATION, RESOURCE_SET].findIndex((kind) => isKind(id, kind));
    const stale = leaving.flatMap((object) => this.staleOf(object) ?? []);
    stale.sort((a, b) => Number(b.certain) - Number(a.certain) || rank(b) - rank(a));
    this.handedOver = stale.map(({ object }) => object).filter((object) => instance.mayHaveTakenOver(object));
    const first = this.handedOver.find(({ id }) => isKind(id, KUSTOMIZATION)) ?? this.handedOver[0];
    if (first) this.destructions.push(destructionOf(first, HANDOVER));
    for (const item of stale)
      if (!this.handedOver.includes(item.object) && !this.cascade.has(item.object, item.certain)) this.prune(item);
  }

  /** Why an object that left the repository stays in the cluster, if it does. */
  whyOrphaned(object: Placed): string | undefined {
    if (this.cascade.has(object) || this.handedOver.includes(object)) return undefined;
    const { layer, manifest } = object;
    if (this.instance.hasTakenOver(object)) return 'Flux Operator has taken it over';
    if (lacksNamespace(object, this.before, this.after)) return undefined;
    const protection = whyProtected(manifest);
    if (protection) return protection;
    if (counterpart(layer, this.after)) return `layer ${layer.name} has prune: false`;
    const setting = orphanedBy(layer.kustomization);
    return setting
      ? `layer ${layer.name} has ${setting}`
      : `the ${layer.kustomization.id.kind} of layer ${layer.name} stays too`;
  }

  /** Why an object that moves to another layer is not at risk, if that is by the order of the two. */
  whySafe(object: Placed): string | undefined {
    const owner = counterpart(object.layer, this.after);
    if (!owner || this.cascade.has(object) || !this.isClaimed(object, owner.kustomization)) return undefined;
    return `safe: layer ${owner.name} waits for ${this.moves.get(object)?.layer.name}, which takes it over first`;
  }

  private staleOf(object: Placed): Stale | undefined {
    if (lacksNamespace(object, this.before, this.after)) return undefined;
    const isProtected = this.instance.hasTakenOver(object) || this.before.protection.has(object);
    const stale = isProtected ? undefined : this.unprotected(object);
    if (!stale || isProtected === false) return stale;
    const setting = whyNotUpdated(object.manifest);
    const why = `${setting ? `With ${setting}` : 'While its layer is suspended'} Flux does not update it, so the live object has only the protection that it had before.`;
    return { ...stale, certain: false, why };
  }

  private unprotected(object: Placed): Stale | undefined {
    const next = this.moves.get(object);
    const old = object.layer;
    const owner = counterpart(old, this.after);
    // Inputs that lag only put off what the end state prunes.
    const states = this.mixed.of(old).filter(({ lags }) => lags[0].what !== 'inputs');
    const deletes = (kustomization: Manifest) => prunes(kustomization) && !this.isClaimed(object, kustomization);
    const drops = ({ kustomization, objects }: MixedState) =>
      (objects ? !objects.has(object.key) : owner !== undefined) && deletes(kustomization);
    const early = states.filter((state) => drops(state) && state.applies());
    const isFinal = owner !== undefined && deletes(owner.kustomization);
    const pruners = [...early, ...(isFinal ? [owner] : [])].map(({ kustomization }) => kustomization);
    const may = (why: string): Stale => ({ object, next, pruners, certain: false, why });

    if (!isFinal) {
      // The rest of a layer that is gone follows its Kustomization, in the cascade.
      if (early[0]) return may(`${describeLag(early[0].lags[0])} That prunes it.`);
      const isStuck = owner && !prunes(owner.kustomization) && this.before.protection.mayStillDelete(old.kustomization);
      return isStuck
        ? may(`Flux does not update the Kustomization of layer ${old.name}, so it may still prune.`)
        : undefined;
    }
    if (isSuspended(owner.kustomization))
      return may(`Layer ${owner.name} is suspended, so this happens when it is resumed.`);
    if (mayHide(this.after.gaps.get(owner.name), this.before.gaps.get(old.name))) {
      return may('It survives if it is in the part of the layer that cannot be read.');
    }
    const spares = (state: MixedState) => {
      const copy = state.objects?.get(object.key);
      return copy ? next !== undefined || whyProtected(copy.manifest) !== undefined : !drops(state);
    };
    const sparing = states.find((state) => spares(state) && state.applies());
    if (sparing) return may(`${describeLag(sparing.lags[0])} That can spare it.`);
    if (owner.parent !== old.parent && orphanedBy(old.kustomization)) {
      return may(`It survives if the Kustomization of layer ${old.name} is deleted first.`);
    }
    return { object, next, pruners, ...(next ? this.raceOf(owner, next) : { certain: true }) };
  }

  /** Whether an object that moves has the labels of its new owner before a Kustomization with this spec prunes. */
  private isClaimed(object: Placed, pruner: Manifest): boolean {
    const next = this.moves.get(object);
    const relabels = (copy?: Placed) => copy !== undefined && !whyNotUpdated(copy.manifest);
    if (!next || !relabels(next) || !this.mixed.waits.specWaits(pruner, next.layer)) return false;
    // The new owner may be ready without the object, and the old one may take it back.
    return (
      this.mixed.of(next.layer).every((state) => relabels(state.objects?.get(object.key)) || !state.applies()) &&
      this.mixed.of(object.layer).every(({ objects }) => objects?.has(object.key) === false)
    );
  }

  /** Whether the old owner of an object is sure to prune it before the new owner has claimed it. */
  private raceOf(owner: LayerModel, { manifest, layer: heir }: Placed): Pick<Stale, 'certain' | 'why'> {
    if (whyNotUpdated(manifest) || isSuspended(heir.kustomization)) {
      return { certain: true, why: `Layer ${heir.name} does not update it, so it never takes it over.` };
    }
    if (isResourceSet(owner.kustomization) && !isResourceSet(heir.kustomization)) {
      return {
        certain: true,
        why: `Layer ${heir.name} leaves the ResourceSet's labels on it, so that still prunes it.`,
      };
    }
    return this.mixed.waits.layerWaits(heir.name, owner)
      ? { certain: true, why: `Layer ${heir.name} depends on ${owner.name}, so the pruning always comes first.` }
      : { certain: false, why: `It survives only if ${heir.name} happens to reconcile first.` };
  }

  private prune(stale: Stale): void {
    const { object, next, pruners } = stale;
    const isClaimed = (inner: Placed) => pruners.length > 0 && pruners.every((pruner) => this.isClaimed(inner, pruner));
    const takes = lossesOf(this.cascade.delete(object, stale.certain, isClaimed), this.after);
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
    const { kind } = layer.kustomization.id;
    const hint = isResourceSet(layer.kustomization) ? SET_ROUTE : LAYER_ROUTE;
    const deletes = `Flux ${certain ? 'deletes' : 'may delete'}`;
    if (name === undefined) {
      const sentences = [`Layer ${layer.name} is removed. ${deletes} its ${kind} and what that applied.`, why];
      return { cause: 'layer-removed', effect: 'delete', sentences, hint };
    }
    const sentences = [
      `Layer ${layer.name} is renamed to ${name}.`,
      `${deletes} the old ${kind}, and with it each object that the new one has not taken over yet.`,
      why,
    ];
    return { cause: 'layer-renamed', effect: 'recreate', sentences, hint };
  }

  /** The new layer that has most of a removed layer's objects, or its folder. */
  private newNameOf(layer: LayerModel): string | undefined {
    const objects = this.before.objectsOf(layer);
    for (const [heir, share] of groupBy(objects, (object) => this.moves.get(object)?.layer)) {
      if (heir && !counterpart(heir, this.before) && share.length * 2 >= objects.length) return heir.name;
    }
    if (layer.path === undefined) return undefined;
    return this.after.layersAt(layer.path).find((heir) => !counterpart(heir, this.before))?.name;
  }
}

function objectVerdict({ object, next, certain, why }: Stale, layer?: LayerModel): Omit<Verdict, 'certain'> {
  const deletes = certain ? 'deletes' : 'may delete';
  const from = object.layer.name;
  const consequence = layer ? 'What it applied goes with it.' : consequenceOf(object);
  const suspended = isSuspended(object.layer.kustomization);
  const isSkipped = suspended || mayLackProtection(object.manifest);
  const route = object.manifest.operator ? SET_ROUTE : isSkipped ? SKIPPED_ROUTE : undefined;
  if (!next) {
    const sentences = [`It is no longer in layer ${from}, so Flux ${deletes} it.`, why, consequence];
    return { cause: 'pruned', effect: 'delete', sentences, hint: route ?? REMOVAL_ROUTE };
  }
  const to = next.layer.name;
  const returns = !ignoredBy(next.manifest);
  const sentences = [
    `It changes owner, from layer ${from} to ${to}: ${from} ${deletes} it${returns ? ` before ${to} creates it again` : ''}.`,
    why,
    consequence,
  ];
  return {
    cause: 'owner-changed',
    effect: returns ? 'recreate' : 'delete',
    sentences,
    hint: layer ? LAYER_ROUTE : (route ?? MOVE_ROUTE),
  };
}
