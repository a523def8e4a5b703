import { App, type Chart } from 'cdk8s';
import { rememberDependencies } from '../resource/internals';
import { partOf } from './parts';

const CONTAINED = Symbol.for('fluxcdk.contained');

/**
 * A plain chart's `toJson()`, which `Testing.synth` calls, adds dependencies all over the app: from each chart to
 * those in it, and between all their objects. They would pass for declared ones, so in a FluxApp they are taken back.
 */
export function containStockSynthesis(): void {
  if (CONTAINED in App) return;
  const synthChart = (App as unknown as { _synthChart(chart: Chart): unknown[] })._synthChart.bind(App);
  Object.assign(App, {
    [CONTAINED]: true,
    _synthChart(chart: Chart): unknown[] {
      const { root } = chart.node;
      const restore = partOf(root)?.is === 'app' ? rememberDependencies(root) : undefined;
      try {
        return synthChart(chart);
      } finally {
        restore?.();
      }
    },
  });
}
