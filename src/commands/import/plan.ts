import * as path from 'node:path';
import type { Settings } from '../../repository/settings/settings';
import { FluxcdkError } from '../../core/errors';
import type { Finding } from '../../core/finding';
import { compareText, formatKind, isKind } from '../../core/identity';
import type { KindDefinition } from '../../core/kind';
import type { ReferenceTable } from '../../core/reference-field';
import { groupBy } from '../../core/object-set';
import { displayPath } from '../../core/system/paths';
import { fileFinding } from '../../core/rule';
import { conflictingCrds } from '../../analysis/rules/commands';
import { withoutDescriptions } from './descriptions';
import { chartModuleOf, checkSameChart, printChartModule } from './helm/chart-module';
import { isSameChartSource } from './helm/reference';
import type { ImportedModule } from './import';
import { BUILT_IN_MODULE, moduleOf, printKindModule, sortKinds } from './kind-module';
import { readGenerated } from './output';
import type { ReadSource } from './sources/context';
import { displayUrl } from '../../core/system/download';
import { printStoredKind, relink } from './store';
import { readStoredKinds } from '../../repository/imports';

type PlannedModule = ImportedModule & { readonly code: string };

/** The modules that these sources and their kinds give, with what is in the output folder already. */
export function planModules(
  read: ReadonlyMap<string, ReadSource>,
  kinds: readonly KindDefinition[],
  { output, settings, descriptions }: { output: string; settings: Settings; descriptions: boolean },
): PlannedModule[] {
  const planned = new Map<string, PlannedModule>();
  for (const [name, fresh] of groupBy(descriptions ? kinds : withoutDescriptions(kinds), moduleOf)) {
    planned.set(name, planKinds(output, name, fresh, settings.references));
  }
  for (const [source, { chart, entry, kinds: chosen }] of read) {
    if (!chart) continue;
    const name = chartModuleOf(chart);
    const file = path.join(output, `${name}.ts`);
    const before = readGenerated(file);
    const earlier = planned.get(name)?.code ?? before;
    const isListed = settings.imports.some((listed) => listed === source || isSameChartSource(listed, entry ?? ''));
    if (earlier !== undefined) checkSameChart(chart, file, earlier, isListed);
    const own = chart.kinds?.filter((kind) => chosen.some((other) => isKind(kind, other)));
    const code = printChartModule({ ...chart, kinds: own }, file, descriptions);
    planned.set(name, {
      file,
      code,
      kinds: [],
      chart: `${chart.name} ${[chart, ...(chart.others ?? [])].map(({ version }) => version).join(' and ')}`,
      changed: differs(before, code),
    });
  }

  return [...planned.values()].sort((a, b) => compareText(a.file, b.file));
}

/** Of two definitions of a kind, the later wins. */
export function latestKinds(read: ReadonlyMap<string, ReadSource>, findings: Finding[]): KindDefinition[] {
  const latest = new Map<string, { kind: KindDefinition; source: string }>();
  const conflicts: { kind: string; where: string }[] = [];
  for (const [source, { kinds }] of read) {
    for (const kind of kinds) {
      const earlier = latest.get(formatKind(kind));
      if (earlier && printStoredKind('', earlier.kind) !== printStoredKind('', kind)) {
        const where = [...new Set([earlier.source, source])].map(displayUrl).join(' and ');
        conflicts.push({ kind: formatKind(kind), where });
      }
      latest.set(formatKind(kind), { kind, source });
    }
  }
  for (const [where, some] of groupBy(conflicts, (conflict) => conflict.where)) {
    const names = [...new Set(some.map(({ kind }) => kind))].join(', ');
    const message = `There are different definitions of ${names} in ${where}. The last one is used.`;
    findings.push(fileFinding(conflictingCrds, message, { severity: 'warning' }));
  }
  return [...latest.values()].map(({ kind }) => kind);
}

function planKinds(
  output: string,
  name: string,
  fresh: readonly KindDefinition[],
  references: ReferenceTable,
): PlannedModule {
  const file = path.join(output, `${name}.ts`);
  const before = readGenerated(file);
  const earlier = before === undefined ? [] : readStoredKinds(before);
  if (!earlier) {
    throw new FluxcdkError(
      `${displayPath(file)} was changed after it was generated, so the kinds in it cannot be kept. ` +
        'Restore it, or delete it and import all its sources again.',
    );
  }
  const replaced = new Set(fresh.map(formatKind));
  const merged = [...fresh, ...earlier.filter((kind) => !replaced.has(formatKind(kind)))];
  const code = printKindModule(name === BUILT_IN_MODULE ? relink(merged) : merged, references);
  return { file, code, kinds: sortKinds(merged).map(({ kind }) => kind), changed: differs(before, code) };
}

/** git may have checked the module out with Windows' line endings. */
function differs(before: string | undefined, code: string): boolean {
  return before?.replaceAll('\r\n', '\n') !== code;
}
