// Changes to a Kustomization as a whole.
import type { Layer } from './fleet';
import { annotate } from './objects';
import type { Change, Edits, Stage } from './stage';

const GUARDS = {
  'prune: false': (layer, on) => (layer.spec.prune = !on),
  'deletionPolicy: Orphan': (layer, on) => (layer.spec.deletionPolicy = on ? 'Orphan' : undefined),
  'prune: disabled on the Kustomization': (layer, on) =>
    annotate(layer.kustomization, 'prune', on ? 'disabled' : undefined),
} satisfies Record<string, (layer: Layer, on: boolean) => unknown>;

/** The change, with the layer protected in time, too late, or not at all. */
function guarded(stage: Stage, layer: Layer, guards: (keyof typeof GUARDS)[], change: () => void): Edits {
  const when = stage.choose('protection', [
    'none',
    'same commit',
    'earlier commit',
    'earlier commit, dropped with the change',
  ]);
  if (when === 'none') return { change };
  const guard = GUARDS[stage.choose('by', guards)];
  return {
    prepare: when === 'same commit' ? undefined : () => guard(layer, true),
    change() {
      guard(layer, when !== 'earlier commit, dropped with the change');
      change();
    },
  };
}

/** A layer with something at stake, in itself or in a child. */
function loaded(stage: Stage, parent?: Layer): Layer {
  const layer = stage.layer(parent);
  stage.cargo(stage.dice.chance(0.3) ? stage.leaf(layer) : layer);
  return layer;
}

export const LAYER_CHANGES: Record<string, Change> = {
  'a layer moves to another parent'(stage) {
    const [from, to] = stage.ends(() => stage.layer());
    const layer = loaded(stage, from);
    return guarded(
      stage,
      layer,
      ['prune: false', 'deletionPolicy: Orphan', 'prune: disabled on the Kustomization'],
      () => (layer.parent = to),
    );
  },

  'a layer is renamed'(stage) {
    const layer = loaded(stage);
    return guarded(
      stage,
      layer,
      ['prune: false', 'deletionPolicy: Orphan'],
      () => (layer.kustomization.metadata.name += '-new'),
    );
  },

  'a layer is removed'(stage) {
    const layer = loaded(stage);
    return guarded(stage, layer, ['prune: false', 'deletionPolicy: Orphan'], () => stage.fleet.remove(layer));
  },
};
