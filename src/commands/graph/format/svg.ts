import { FluxcdkError, messageOf } from '../../../core/errors';
import type { RepositoryGraph } from '../result';
import { FONT, formatDot } from './dot';

/** With more layers than this, an arrow for each edge makes a tangle. */
const MOST_LAYERS = 20;

export async function formatSvg(graph: RepositoryGraph): Promise<string> {
  const { instance } = require('@viz-js/viz') as typeof import('@viz-js/viz');
  const viz = await instance();
  let svg: string;
  try {
    svg = viz.renderString(formatDot(graph, MOST_LAYERS), { format: 'svg' });
  } catch (error) {
    throw new FluxcdkError(
      `Graphviz could not draw this (${messageOf(error)}). Name one entry, or use another format.`,
    );
  }
  // The prologue names Graphviz's version, which would change a committed picture for nothing.
  return svg
    .slice(svg.indexOf('<svg'))
    .replaceAll(`font-family="${FONT}"`, `font-family="${FONT}, DejaVu Sans, sans-serif"`);
}
