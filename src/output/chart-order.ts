import type { Finding } from '../core/finding';
import { error, fileFinding, findingsOf } from '../core/rule';
import { chartCycle, orderCycle } from '../analysis/rules/synth';
import { formatOrigin } from '../core/origin';
import type { Manifest } from '../core/manifest';
import { findCycle, topologicalSort } from '../core/graph';
import type { ChartBuild } from './build';
import { prerequisitesAmong } from './sequence';

/** For each chart that one needs, an object that needs it and the Namespace or CRD that it needs. */
type Needs = Map<ChartBuild, readonly [user: Manifest, needed: Manifest]>;

export interface ChartOrder {
  readonly charts: readonly ChartBuild[];
  /** Whether any chart has to come after another, so that file names have to sort. */
  readonly matters: boolean;
  readonly findings: readonly Finding[];
}

/** Puts each chart after those that it depends on, and after those with the Namespaces and CRDs of its objects. */
export function orderCharts(charts: readonly ChartBuild[]): ChartOrder {
  const needs = needsOf(charts);
  const hard = (chart: ChartBuild): ChartBuild[] => [...chart.needs, ...(needs.get(chart)?.keys() ?? [])];
  const all = (chart: ChartBuild): ChartBuild[] => [...hard(chart), ...chart.children];
  const matters = charts.some((chart) => all(chart).length > 0);

  // cdk8s puts a chart after those nested in it. That gives way when they need what it holds.
  const first = topologicalSort(charts, all);
  const second = topologicalSort(first.stuck, hard);
  const third = topologicalSort(second.stuck, (chart) => chart.needs);
  const cycle = findCycle(third.stuck, (chart) => chart.needs) ?? findCycle(second.stuck, hard);
  const findings = cycle ? explainCycle(cycle, needs) : [];
  return { charts: [...first.sorted, ...second.sorted, ...third.sorted, ...third.stuck], matters, findings };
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

function explainCycle(cycle: readonly ChartBuild[], needs: ReadonlyMap<ChartBuild, Needs>): Finding[] {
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
    return findingsOf([error(user, message, { hint })], chartCycle);
  }
  const message = ['No order satisfies this cycle:', ...lines].join('\n');
  const hint = 'Remove one of the declared dependencies.';
  return user ? findingsOf([error(user, message, { hint })], orderCycle) : [fileFinding(orderCycle, message, { hint })];
}
