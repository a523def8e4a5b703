import { Cluster, Layer, Namespace } from 'fluxcdk';
import { prepare, type Subject } from '../../../src/analysis/analyze';
import { simulate, type InferredCluster } from '../../../src/analysis/convergence/simulate';
import { newApp } from '../../support/synth';

// Building it is the largest part of the proof, and nothing else would show that it is built twice.
test('the proof takes over the timeline that inference has built', () => {
  const app = newApp();
  new Namespace(new Layer(new Cluster(app, 'production'), 'apps'), 'shop');
  const applied = app.preview().clusters[0] as Subject & InferredCluster;
  const { cluster, catalog } = prepare(applied);
  expect(simulate(cluster, catalog).timeline === applied.timeline).toBe(true);
});
