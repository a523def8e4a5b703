import type { Subject } from '../analysis/analyze';
import { renderInOrder } from '../analysis/releases/in-order';
import { FluxcdkError } from '../core/errors';
import type { AppSource } from '../repository/app';
import { runStepsSync } from '../repository/steps';

/**
 * An app's cluster with what its locked charts install, which is all that may shape the files. What is wrong inside a
 * chart is found later, when the files are read back.
 */
export function withLockedCharts(cluster: Subject, source: AppSource, entry: string): Subject {
  const charts = source.chartsFor(cluster, entry);
  if (charts.context.lock.length === 0) return cluster;
  const steps = renderInOrder(
    cluster,
    charts,
    {},
    { only: (_, chart) => ('chart' in chart ? chart.chart : chart).isLocked },
  );
  const { cluster: rendered, unrendered } = runStepsSync(steps, source.builds);
  const lacking = [...unrendered].flatMap(([{ key }, outcome]) =>
    outcome.status === 'skipped' && outcome.isLocked && outcome.cause !== 'unknown'
      ? `  ${key}: ${outcome.description}`
      : [],
  );
  if (lacking.length === 0) return rendered;
  const reason = `The waits in cluster ${cluster.name} are inferred from its locked charts, which cannot be rendered here.`;
  throw new FluxcdkError([reason, ...lacking].join('\n'));
}
