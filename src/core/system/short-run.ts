import { setFlagsFromString } from 'node:v8';

/**
 * Our work is many passes that each run once, for a moment. Node 20 sends each to its optimizing compiler, which costs
 * a third of the run and is done when the pass is over. So it is told to wait longer. Later Nodes have a cheaper one.
 */
export function expectShortRun(): void {
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=1000000');
}
