// Changes to the objects in a layer.
import { annotate, type Draft } from './objects';
import type { Change, Edits, Stage } from './stage';

const GUARDS = {
  'prune: disabled': ['prune', 'disabled'],
  'reconcile: disabled': ['reconcile', 'disabled'],
  'ssa: Ignore': ['ssa', 'Ignore'],
} as const;

/** The change, with the objects protected at some time or never. They may be ones that Flux applies only once. */
function guarded(stage: Stage, cargo: Draft[], change: () => void): Edits {
  if (stage.choose('applied', ['always', 'always', 'IfNotPresent']) === 'IfNotPresent') {
    for (const object of cargo) annotate(object, 'ssa', 'IfNotPresent');
  }
  const when = stage.choose('protection', [
    'none',
    'from the start',
    'same commit',
    'earlier commit',
    'earlier commit, dropped with the change',
  ]);
  if (when === 'none') return { change };

  // With the other two from the start, Flux would never create the objects.
  const guards =
    when === 'from the start' ? (['prune: disabled'] as const) : (Object.keys(GUARDS) as (keyof typeof GUARDS)[]);
  const [key, value] = GUARDS[stage.choose('by', guards)];
  const guard = (on: boolean) => cargo.forEach((object) => annotate(object, key, on ? value : undefined));
  if (when === 'from the start') guard(true);
  return {
    prepare: when.startsWith('earlier') ? () => guard(true) : undefined,
    change() {
      guard(when !== 'earlier commit, dropped with the change');
      change();
    },
  };
}

export const OBJECT_CHANGES: Record<string, Change> = {
  'an object moves to another layer'(stage) {
    const [from, to] = stage.ends(() => stage.leaf());
    const cargo = stage.cargo(from);
    return guarded(stage, cargo, () => {
      from.take(cargo);
      to.objects.push(...cargo);
    });
  },

  'an object is removed'(stage) {
    const layer = stage.leaf();
    const cargo = stage.cargo(layer);
    return guarded(stage, cargo, () => layer.take(cargo));
  },

  'an object is renamed'(stage) {
    const cargo = stage.cargo(stage.leaf(), ['claim', 'release']);
    const [thing] = cargo;
    return guarded(stage, cargo, () => (thing.metadata.name += '-new'));
  },

  'a release is edited'(stage) {
    const [{ metadata, spec }] = stage.cargo(stage.leaf(), ['release']);
    const edits = {
      values: { values: { size: 2 } },
      releaseName: { releaseName: `${metadata.name}-new` },
      targetNamespace: { targetNamespace: 'shop' },
      'targetNamespace, with the name pinned': { targetNamespace: 'shop', releaseName: metadata.name },
      storageNamespace: { storageNamespace: 'default' },
    };
    const edit = edits[stage.choose('edit', Object.keys(edits) as (keyof typeof edits)[])];
    return { change: () => Object.assign(spec, edit) };
  },
};
