import { Dice } from '../../support/schema-values';
import { Fleet, type Layer } from './fleet';
import { claim, configMap, namespace, release, widget, widgetCrd, type Draft } from './objects';

/** The edits of one or two commits. */
export interface Edits {
  /** A commit ahead of the change, as for protection. */
  prepare?: () => void;
  change: () => void;
}

/** Builds what the change is about on the stage, and gives its edits. */
export type Change = (stage: Stage) => Edits;

const CARGO = ['claim', 'release', 'namespace', 'CRD'] as const;

/** A fleet that converges, on which changes are set up. A layer only ever waits for one that was added before it. */
export class Stage {
  readonly fleet = new Fleet();
  /** What has been chosen so far, such as `order: along dependsOn`. */
  readonly choices: string[] = [];
  private readonly parents: Layer[] = [this.fleet.entry];
  private serial = 0;

  /** `turn` tells the changes apart, and `lap` counts how often earlier seeds have had this one. */
  constructor(
    readonly dice: Dice,
    private readonly lap: number,
    private readonly turn: number,
  ) {
    this.fleet.entry.objects.push(namespace('shop'));
    for (let left = dice.below(3); left > 0; left--) this.parents.push(this.layer());
  }

  /** Deals like cards from lap to lap, since in a short run dice would leave some variants out. */
  choose<Choice extends string>(topic: string, among: readonly Choice[]): Choice {
    const shuffler = new Dice(Math.floor(this.lap / among.length) * 10_000 + this.turn * 100 + this.choices.length);
    const deck = among.map((card) => ({ card, rank: shuffler.next() })).sort((a, b) => a.rank - b.rank);
    const choice = deck[this.lap % among.length]!.card;
    this.choices.push(`${topic}: ${choice}`);
    return choice;
  }

  /** A new layer. It is never empty, whatever leaves it. */
  layer(parent = this.dice.pick(this.parents)): Layer {
    const layer = this.fleet.add(parent);
    layer.objects.push(configMap(`in-${layer.name}`, 'shop'));
    layer.dependsOn = this.parents.filter((other) => other !== parent && other.parent && this.dice.chance(0.15));
    return layer;
  }

  /** A new layer that will get no children, so that it can wait for health without a deadlock. */
  leaf(parent?: Layer): Layer {
    const layer = this.layer(parent);
    if (this.dice.chance(0.25)) layer.spec.wait = true;
    return layer;
  }

  /** The two ends of a move. Along dependsOn, the new place depends on the old one. */
  ends(make: () => Layer): [from: Layer, to: Layer] {
    const order = this.choose('order', ['along dependsOn', 'against dependsOn', 'none']);
    const [first, second] = [make(), make()];
    if (order !== 'none') second.dependsOn.push(first);
    return order === 'against dependsOn' ? [second, first] : [first, second];
  }

  /** Puts something worth keeping into a layer. The first object is the thing itself; the others are its contents. */
  cargo(layer: Layer, among: readonly (typeof CARGO)[number][] = CARGO): [Draft, ...Draft[]] {
    const n = ++this.serial;
    const [thing, ...contents] = {
      claim: [claim(`data${n}`, 'shop')],
      release: [release(`store${n}`, 'shop')],
      namespace: [namespace(`depot${n}`), claim('stock', `depot${n}`)],
      CRD: [widgetCrd(`team${n}.example.com`), widget(`team${n}.example.com`, `widget${n}`, 'shop')],
    }[this.choose('at stake', among)] as [Draft, ...Draft[]];
    layer.objects.push(thing);
    if (contents.length === 0 || this.dice.chance(0.5)) {
      layer.objects.push(...contents);
      return [thing, ...contents];
    }
    const keeper = this.layer(this.fleet.entry);
    keeper.dependsOn.push(layer);
    keeper.objects.push(...contents);
    return [thing];
  }
}
