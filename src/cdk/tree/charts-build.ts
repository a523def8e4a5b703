import { Chart, Names } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { compareText } from '../../core/identity';
import { manifestOf, withBody } from '../../core/manifest';
import { renderResult } from '../resource/render';
import type { ChartBuild, ChartsBuild } from '../../output/build';
import type { BuildSettings } from '../constructs/parts';
import { DeclaredOrder } from './declared';
import { draftsOf, settle, settleScopes, type Draft } from './draft';
import { checkDraft } from './foreign';
import { checkUnwired } from './post-build';
import type { Group, Tree } from './walk';

/** From the charts outside any cluster to their objects. */
export function buildCharts(tree: Tree, { kinds = [] }: BuildSettings): ChartsBuild {
  const order = new DeclaredOrder();
  const groups = tree.charts.toSorted((a, b) => compareText(a.chart.node.path, b.chart.node.path));
  const drafts = groups.map((group) => draftsOfChart(group, order));
  const all = drafts.flat();
  const catalog = settleScopes(all, [...kinds, ...tree.chartKinds]);
  const findings = all.flatMap((draft) => {
    const unwired = tree.variables.size > 0 ? checkUnwired(draft, tree.variables) : [];
    settle(draft, false);
    return [...unwired, ...checkDraft(draft, false)];
  });
  if (tree.dependencies.length > 0) {
    const byObject = new Map(all.map((draft) => [draft.object, draft]));
    order.fill((object) => byObject.get(object)?.manifest.id);
  }

  const charts = new Map<IConstruct, ChartBuild & { needs: ChartBuild[]; children: ChartBuild[] }>();
  groups.forEach(({ chart }, index) => {
    const objects = drafts[index]!.map(({ manifest }) => manifest);
    charts.set(chart, { path: chart.node.path, name: Names.toDnsLabel(chart), objects, needs: [], children: [] });
  });
  const around = (start: IConstruct): ReturnType<typeof charts.get> => {
    let construct: IConstruct | undefined = start;
    while (construct && !charts.has(construct)) construct = construct.node.scope;
    return construct && charts.get(construct);
  };
  for (const { chart, parent } of groups) if (parent) charts.get(parent.chart)?.children.push(charts.get(chart)!);
  for (const { source, target } of tree.dependencies) {
    const [user, needed] = [around(source), around(target)];
    if (user && needed && user !== needed) user.needs.push(needed);
  }
  return { charts: [...charts.values()], catalog, findings };
}

function draftsOfChart({ chart, entries }: Group, order: DeclaredOrder): Draft[] {
  const drafts = draftsOf(entries, order);
  // What cannot be written would make the chart's own `toJson` throw.
  if (chart.toJson === Chart.prototype.toJson || drafts.some(({ problems }) => problems.length > 0)) return drafts;
  return overridden(chart, drafts);
}

/** cdk8s writes what a chart's `toJson` gives, so a chart that overrides it decides on its own objects. */
function overridden(chart: Chart, drafts: readonly Draft[]): Draft[] {
  const byKey = new Map(drafts.map((draft) => [draft.manifest.key, draft]));
  const origin = { construct: chart.node.path, locate: () => undefined };
  return chart.toJson().map((result: unknown) => {
    const { body, problems, hasLiterals, hasNulls } = renderResult(chart, result);
    const manifest = manifestOf(body, origin);
    const known = byKey.get(manifest.key);
    if (known) return { ...known, manifest: withBody(known.manifest, body), hasNulls, problems: [...problems] };
    return { object: chart, manifest, dependencies: [], hasLiterals, hasNulls, problems: [...problems] };
  });
}
