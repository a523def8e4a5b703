import { textsIn, type JsonValue } from '../../../core/json';
import { helmActions, literalOf } from '../../../flux/go-template';
import type { Chart } from '../../../repository/charts/description';
import { textOf } from '../../../repository/files';
import { Cell, Flow, Reads } from './flow';
import { TemplateWalk, type Call, type Templates } from './template-walk';

/** What a chart, with its subcharts, can read of a release's values under any condition. */
export interface ChartReads {
  readonly values: Reads;
  /** Set if it runs `tpl`: what the texts that it brings along mention. */
  readonly mentions?: ReadonlySet<string>;
}

const actionsOf = (text: string) => helmActions(text).flatMap(({ tokens }) => (tokens.length > 0 ? [tokens] : []));

/**
 * The keys that texts may read once `tpl` renders them, and the chains that they end at, such as `.Values.a.b`. Which
 * text is rendered, and on what, is not followed.
 */
export function mentionsOf(texts: JsonValue): Set<string> {
  const tokens = textsIn(texts, (text) => text.includes('{{')).flatMap(({ text }) => actionsOf(text).flat());
  const chainOf = (token: string, at: number) =>
    /^(?:index|get|hasKey|if)$/.test(tokens[at - 1] ?? '') ? [] : [token.replace(/^[^.]*/, '')];
  return new Set(
    tokens.flatMap((token, at) => literalOf(token) ?? [...token.split('.').slice(1), ...chainOf(token, at)]),
  );
}

export function readsOf(root: Chart, files: ReadonlyMap<string, Uint8Array>): ChartReads {
  const flow = new Flow();
  const dots = new Map<string, Cell>();
  const dotOf = (name: string): Cell => dots.get(name) ?? dots.set(name, new Cell()).get(name)!;
  const templates: Templates = { flow, dotOf, calls: [] };
  const values = new Cell();
  const [everyValues, texts]: [Cell[], JsonValue[]] = [[], []];
  const tops = new Map<string, Cell>();

  function contextOf(chart: Chart, own: Cell): Cell {
    everyValues.push(own);
    texts.push(chart.defaults);
    const subcharts = chart.subcharts.map((subchart) => {
      for (const condition of subchart.conditions) flow.field(own, ...condition.trim().split('.'));
      for (const tag of subchart.tags) flow.field(values, 'tags', tag);
      const inherited = flow.collection([['global', flow.field(own, 'global')]]);
      flow.link(inherited, flow.field(own, subchart.key));
      return [subchart.key, contextOf(subchart, flow.field(own, subchart.key))] as const;
    });
    for (const key of chart.dependencies.filter((name) => !subcharts.some(([present]) => present === name)))
      for (const unseen of [key, 'global', 'tags']) flow.link(flow.field(own, unseen), flow.used);
    const context = flow.collection([
      ['Values', own],
      ['Subcharts', flow.collection(subcharts)],
    ]);
    if (!tops.has(chart.folder)) tops.set(chart.folder, new Cell());
    flow.link(context, tops.get(chart.folder)!);
    return context;
  }
  contextOf(root, values);

  const others: Uint8Array[] = [];
  const rendered = new Set<string>();
  let runsTpl = false;
  for (const [file, content] of files) {
    const top = tops.get(/^((?:charts\/[^/]+\/)*)templates\//.exec(file)?.[1] ?? file);
    if (!top) {
      if (!/(?:^|\/)(?:crds|ci)\/|\.(?:md|gotmpl)$|values\.(?:yaml|schema\.json)$/.test(file)) others.push(content);
      continue;
    }
    // A file is a named template too, as in `include (print $.Template.BasePath "/secret.yaml") .`.
    rendered.add(file);
    flow.link(top, dotOf(file));
    const walk = new TemplateWalk(templates, dotOf(file));
    for (const action of actionsOf(textOf(content))) {
      walk.step(action);
      runsTpl ||= action.includes('tpl');
      texts.push(...action.flatMap((token) => (token.includes('{{') ? (literalOf(token) ?? []) : [])));
    }
  }

  const uncalled = new Set([...dots.keys()].filter((name) => !rendered.has(name)));
  for (const call of templates.calls) {
    const names = call.text !== undefined && dots.has(call.text) ? [call.text] : candidatesFor(call, [...dots.keys()]);
    for (const name of names) uncalled.delete(name);
    for (const dot of names.length > 0 ? names.map(dotOf) : [flow.used]) flow.link(call.argument, dot);
  }
  // Text in the values may call these.
  for (const name of runsTpl ? uncalled : []) flow.link(flow.either(everyValues), flow.field(dotOf(name), 'Values'));
  flow.settle();
  const mentions = runsTpl ? mentionsOf([...texts, ...others.map(textOf)]) : undefined;
  return { values: new Reads([values], flow.used), mentions };
}

/** The templates that a computed name may stand for. A file's full name begins with its chart's. */
function candidatesFor({ pieces = [] }: Call, names: readonly string[]): string[] {
  return names.filter((name) => pieces.every((piece) => name.includes(piece.replace(/^.*\/templates\//, ''))));
}
