import { Dice } from '../../support/schema-values';
import { commitBetween, type Commit, type History } from '../recording';
import { LAYER_CHANGES } from './layer-changes';
import { OBJECT_CHANGES } from './object-changes';
import { SPEC_CHANGES } from './spec-changes';
import { Stage } from './stage';

const CHANGES = { ...SPEC_CHANGES, ...LAYER_CHANGES, ...OBJECT_CHANGES };
/** Seeds take these in turn, so that a short run has them all. Those with the most variants come more often. */
const TURNS = [
  ...Object.keys(CHANGES),
  'a layer moves to another parent',
  'an object moves to another layer',
  'an object is removed',
];

/** A fleet that converges, and one change to it, or now and then two in the same commits. */
export function randomChange(seed: number): History {
  const turn = seed % TURNS.length;
  const stage = new Stage(new Dice(seed), Math.floor(seed / TURNS.length), turn);
  const names = [TURNS[turn]!, ...(stage.dice.chance(0.1) ? [stage.dice.pick(TURNS)] : [])];
  const edits = names.map((name) => CHANGES[name]!(stage));

  const commits: Commit[] = [];
  let before = {};
  const commit = (message: string) => {
    const after = stage.fleet.files();
    if (JSON.stringify(after) !== JSON.stringify(before)) commits.push(commitBetween(message, before, after));
    before = after;
  };
  commit('Start');
  for (const { prepare } of edits) prepare?.();
  commit('Protect');
  for (const { change } of edits) change();
  commit('Change');

  // A loss after two changes could come from either, so it counts for neither.
  const kinds =
    names.length > 1
      ? ['change: two at once']
      : [`change: ${names[0]}`, ...stage.choices.map((one) => `change with ${one}`)];
  return {
    title: `A random change, seed ${seed}: ${names.join(', and ')} (${stage.choices.join('; ')}).`,
    kinds: ['change', ...kinds],
    commits,
  };
}
