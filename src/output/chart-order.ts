import { formatOrigin } from '../core/origin';
import type { Manifest } from '../core/manifest';
import { findCycle, topologicalSort } from '../core/graph';
import { error } from '../analysis/rules/rule';
import type { ChartBuild } from './build';
import type { Report } from './report';
import { prerequisitesAmong } from './sequence';

/** For each chart that one needs, an object that needs it and the Namespace or CRD that it needs. */
type Needs = Map<ChartBuild, readonly [user: Manifest, needed: Manifest]>;

export interface ChartOrder {
  readonly charts: readonly ChartBuild[];
  /** Whether any chart has to come after another, so that file names have to sort. */
  readonly matters: boolean;
}

/** Puts each chart after those that it depends on, and after those with the Namespaces and CRDs of its objects. */
export function orderCharts(charts: readonly ChartBuild[], report: Report): ChartOrder {
  const needs = needsOf(charts);
  const hard = (chart: ChartBuild): ChartBuild[] => [...chart.needs, ...(needs.get(chart)?.keys() ?? [])];
  const all = (chart: ChartBuild): ChartBuild[] => [...hard(chart), ...chart.children];
  const matters = charts.some((chart) => all(chart).length > 0);

  // cdk8s puts a chart after those nested in it. That gives way when they need what it holds.
  const first = topologicalSort(charts, all);
  const second = topologicalSort(first.stuck, hard);
  const third = topologicalSort(second.stuck, (chart) => chart.needs);
  const cycle = findCycle(third.stuck, (chart) => chart.needs) ?? findCycle(second.stuck, hard);
  if (cycle) reportCycle(cycle, needs, report);
  return { charts: [...first.sorted, ...second.sorted, ...third.sorted, ...third.stuck], matters };
}

function needsOf(charts: readonly ChartBuild[]): Map<ChartBuild, Needs> {
  const needs = new Map<ChartBuild, Needs>();
  if (charts.length < 2) return needs;
  const owners = new Map(charts.flatMap((chart) => chart.objects.map((object) => [object, chart] as const)));
  const prerequisitesOf = prerequisitesAmong(owners.keys());
  for (const [object, chart] of owners) {
    for (const needed of prerequisitesOf(object)) {
      const owner = owners.get(needed);
      if (!owner || owner === chart || needs.get(chart)?.has(owner)) continue;
      // With `duplicate-object` turned down, each chart may have a copy of its own.
      if (chart.objects.some(({ key }) => key === needed.key)) continue;
      needs.set(chart, (needs.get(chart) ?? (new Map() as Needs)).set(owner, [object, needed]));
    }
  }
  return needs;
}

function reportCycle(cycle: readonly ChartBuild[], needs: ReadonlyMap<ChartBuild, Needs>, report: Report): void {
  const steps = cycle.map((chart, index) => {
    const next = cycle[(index + 1) % cycle.length]!;
    const pair = chart.needs.includes(next) ? undefined : needs.get(chart)?.get(next);
    const text = pair
      ? `${pair[0].key} in chart ${chart.path} needs ${pair[1].key} in chart ${next.path} (${formatOrigin(pair[1].origin)})`
      : `chart ${chart.path} is declared to depend on chart ${next.path}`;
    return { user: pair?.[0], text: `  ${text}` };
  });
  const lines = steps.map(({ text }) => text);
  const [user] = steps.flatMap((step) => step.user ?? []);
  if (user && steps.every((step) => step.user)) {
    const message = ['These charts need each other, so no order of their files can be applied:', ...lines].join('\n');
    const hint = 'Move the Namespaces and CRDs into a chart of their own, or use YamlOutputType.FILE_PER_APP.';
    report.add('chart-cycle', error(user, message, { hint }));
    return;
  }
  const message = ['No order satisfies this cycle:', ...lines].join('\n');
  const hint = 'Remove one of the declared dependencies.';
  if (user) report.add('order-cycle', error(user, message, { hint }));
  else report.addPlain('order-cycle', { message, hint });
}
