import { formatGraph } from '../../../src/commands/graph/format';
import { graph } from '../../../src/commands/graph/graph';
import { corpus } from '../../support/files';

test('the picture of a running cluster of 94 layers has each layer and edge, fewer arrows than layers, and none blocked', async () => {
  const result = await graph({ root: corpus('repos', 'onedr0p-home-ops-2023') });
  const layers = result.clusters.flatMap((cluster) => cluster.layers);
  expect(layers).toHaveLength(94);
  expect(layers.filter(({ blocked }) => blocked)).toEqual([]);

  const svg = (await formatGraph(result, { format: 'svg' })).replaceAll('&#45;', '-');
  expect(layers.filter(({ name }) => !svg.includes(`>${name}</text>`))).toEqual([]);
  expect(svg.match(/>after /g)).toHaveLength(layers.flatMap(({ edges }) => edges).length);
  expect(svg.match(/class="edge"/g)?.length).toBeLessThan(layers.length);
});
