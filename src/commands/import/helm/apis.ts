import * as path from 'node:path';
import { formatKind } from '../../../core/identity';
import { withValue, type JsonObject } from '../../../core/json';
import type { KindDefinition } from '../../../core/kind';
import { groupBy } from '../../../core/object-set';
import type { ChartApis, ValueCondition } from '../../../cdk/resource/chart-definition';
import { readManifests } from '../../../core/yaml/manifests';
import { sortKinds } from '../kind-module';
import { kindsIn, type FoundKinds } from '../sources/crds';
import { fileFinding } from '../../../core/rule';
import { brokenChart } from '../../../analysis/rules/commands';
import type { ChartFiles } from '../../../repository/charts/archive';
import type { Chart, Warn } from '../../../repository/charts/description';
import { rendererFor, type Renderer } from './render';
import { findSwitches, mayHoldCrds, type Switch } from './switches';

export interface FoundApis extends FoundKinds {
  readonly apis: ChartApis[];
}

/** Each try is a run of helm. Once they are used up, an untried switch counts as one that matters. */
const MAX_TRIES = 80;

const isTemplate = (file: string): boolean => /(?:^|\/)templates\//.test(file);

/** Finds out, by trying, which switches each CRD depends on. */
class Survey {
  private readonly results = new Map<string, FoundKinds | undefined>();
  private readonly found = new Map<string, { kind: KindDefinition; when: ValueCondition[][] }>();

  constructor(
    private readonly render: Renderer,
    private readonly switches: readonly Switch[],
    byDefault: FoundKinds,
  ) {
    this.results.set('', byDefault);
  }

  async run(): Promise<FoundApis> {
    const starts = [[], ...this.switches.map((one) => [one])];
    // For a CRD that needs several things turned on.
    const allOn = this.switches.filter(({ other }) => other === true);
    const installers = allOn.filter((one) => /enable|install|create/i.test(one.path.at(-1) ?? ''));
    const byDefault = await this.kindsWith([]);
    for (const start of starts) await this.explore(start, start.length === 0 ? undefined : byDefault);
    for (const start of [installers, allOn]) await this.explore(start, new Set(this.found.keys()));

    const kinds = sortKinds([...this.found.values()].map(({ kind }) => kind));
    const whenOf = (kind: KindDefinition) => this.found.get(formatKind(kind))?.when ?? [];
    const apis = [...groupBy(kinds, (kind) => JSON.stringify(whenOf(kind))).values()].map((same) => ({
      kinds: same.map(({ group, kind }) => ({ group, kind })),
      when: whenOf(same[0]),
    }));
    const findings = [...this.results.values()].flatMap((result) => result?.findings ?? []);
    return { kinds, apis, findings: [...new Map(findings.map((one) => [JSON.stringify(one), one])).values()] };
  }

  /** Notes the conditions for the kinds that appear when these switches are flipped. */
  private async explore(start: readonly Switch[], passedOver?: ReadonlySet<string>): Promise<void> {
    const kinds = (await this.resultWith(start))?.kinds.filter((kind) => !passedOver?.has(formatKind(kind))) ?? [];
    if (kinds.length === 0) return;
    const conditionOf = (one: Switch): ValueCondition => {
      const isFlipped = start.includes(one);
      return { path: one.path, equals: isFlipped ? one.other : one.initial, byDefault: !isFlipped };
    };
    for (const kind of kinds) {
      const entry = this.found.get(formatKind(kind)) ?? { kind, when: [] };
      for (const needed of await this.neededFor(kind, start)) entry.when.push(needed.map(conditionOf));
      this.found.set(formatKind(kind), entry);
    }
  }

  /** Sets of switches, any one of which keeps a kind as long as its switches stay as they are at the start. */
  private async neededFor(kind: KindDefinition, start: readonly Switch[]): Promise<Switch[][]> {
    // Values that helm refuses say nothing: with further values, they may well install the CRD.
    const isLostBy = async (changed: readonly Switch[]): Promise<boolean> => {
      const flipped = this.switches.filter((one) => start.includes(one) !== changed.includes(one));
      return (await this.kindsWith(flipped))?.has(formatKind(kind)) === false;
    };
    const needed: Switch[] = [];
    for (const one of this.switches) if (await isLostBy([one])) needed.push(one);

    // Several switches may each be enough, so that the CRD goes only when all of them are off.
    const stillOn = this.switches.filter(
      (one) => !needed.includes(one) && (one.other === false) !== start.includes(one),
    );
    if (stillOn.length < 2 || !(await isLostBy(stillOn))) return [needed];
    const enough: Switch[][] = [];
    for (const one of stillOn) if (!(await isLostBy(stillOn.filter((other) => other !== one)))) enough.push([one]);
    return (enough.length > 0 ? enough : [stillOn]).map((some) => [...needed, ...some]);
  }

  private async kindsWith(flipped: readonly Switch[]): Promise<ReadonlySet<string> | undefined> {
    const result = await this.resultWith(flipped);
    return result && new Set(result.kinds.map(formatKind));
  }

  private async resultWith(flipped: readonly Switch[]): Promise<FoundKinds | undefined> {
    const key = flipped.map((one) => this.switches.indexOf(one)).join();
    if (!this.results.has(key)) {
      if (this.results.size >= MAX_TRIES) return { kinds: [], findings: [] };
      const result = await this.render(
        flipped.reduce<JsonObject>((all, one) => withValue(all, one.path, one.other), {}),
      );
      this.results.set(key, typeof result === 'string' ? undefined : result);
    }
    return this.results.get(key);
  }
}

/** The CRDs that a chart can install, and the values with which it does. `scratch` is a folder to work in. */
export async function findApis(chart: Chart, files: ChartFiles, scratch: string, warn: Warn): Promise<FoundApis> {
  if (chart.isLibrary || ![...files.values()].some((content) => content.includes('CustomResourceDefinition'))) {
    return { kinds: [], apis: [], findings: [] };
  }
  // Many charts refuse their own defaults, for want of a password or a host. The CRDs' templates alone seldom do.
  const reduced = [...files].filter(
    ([file, content]) => !isTemplate(file) || path.posix.basename(file).startsWith('_') || mayHoldCrds(file, content),
  );
  let cause = '';
  for (const [index, attempt] of [new Map(reduced), files].entries()) {
    const render = rendererFor(attempt, path.join(scratch, `render-${index}`));
    const byDefault = await render({});
    if (typeof byDefault !== 'string') return new Survey(render, findSwitches(chart, attempt), byDefault).run();
    cause = byDefault;
  }
  // Helm names the template whose output is no YAML.
  const unparsed = /YAML parse error on [^/]+\/(\S+):/.exec(cause)?.[1] ?? '';
  if (files.get(unparsed)?.includes('kind: CustomResourceDefinition')) {
    return { kinds: [], apis: [], findings: [fileFinding(brokenChart, cause)] };
  }

  warn(
    'Chart.yaml',
    `helm cannot render the chart with its defaults, so only the CRDs in crds/ are imported: ${cause}`,
  );
  const parts = [...files]
    .filter(([file]) => /^crds\/.*\.(?:ya?ml|json)$/.test(file))
    .map(([file, content]) => kindsIn(readManifests(content, file)));
  const kinds = sortKinds(parts.flatMap((part) => part.kinds));
  const apis = kinds.length === 0 ? [] : [{ kinds: kinds.map(({ group, kind }) => ({ group, kind })), when: [[]] }];
  return { kinds, apis, findings: parts.flatMap((part) => part.findings) };
}
