import * as path from 'node:path';
import { loadSettings } from '../../repository/settings/settings';
import { FluxcdkError, UsageError } from '../../core/errors';
import type { Finding } from '../../core/finding';
import { compareText, formatKind } from '../../core/identity';
import type { KindDefinition } from '../../core/kind';
import type { ReferenceTable } from '../../core/reference-field';
import { groupBy } from '../../core/object-set';
import { displayPath } from '../../core/system/paths';
import { replaceAll } from '../../core/system/replace-all';
import { fileFinding } from '../../core/rule';
import { conflictingCrds } from '../../analysis/rules/commands';
import { withoutDescriptions } from './descriptions';
import { chartModuleOf, checkSameChart, printChartModule } from './helm/chart-module';
import { isSameChartSource } from './helm/reference';
import { BUILT_IN_MODULE, moduleOf, printKindModule, sortKinds } from './kind-module';
import { readGenerated } from './output';
import { planSettings } from './save-source';
import { readSource } from './sources';
import type { ReadSource } from './sources/context';
import type { ConnectionOptions } from '../../kubernetes/client/options';
import { displayUrl, type DownloadLimits } from './sources/download';
import { printStoredKind, relink } from './store';
import { readStoredKinds } from '../../repository/imports';

export interface ImportOptions extends Pick<ConnectionOptions, 'kubeconfig' | 'context'>, DownloadLimits {
  /**
   * Where relative paths start, and the search for `cdk8s.yaml`.
   * @default the working directory
   */
  readonly cwd?: string;
  /** @default `fluxcdk.importDirectory` of `cdk8s.yaml`, else `imports` */
  readonly output?: string;
  /**
   * Whether descriptions become doc comments.
   * @default true
   */
  readonly descriptions?: boolean;
  /**
   * Whether the sources are added to `fluxcdk.imports`. They never are when `output` is another folder.
   * @default true
   */
  readonly save?: boolean;
}

export interface ImportedModule {
  /** An absolute path. */
  readonly file: string;
  /** All the kinds that it holds now, those of earlier imports too. A chart's module has none. */
  readonly kinds: readonly string[];
  /** The name and version of the chart that it describes. */
  readonly chart?: string;
  readonly changed: boolean;
}

export interface ImportResult {
  readonly modules: readonly ImportedModule[];
  /** Warnings only: an error is thrown. */
  readonly findings: readonly Finding[];
  /** The entries that were added to `fluxcdk.imports`. */
  readonly saved: readonly string[];
}

type PlannedModule = ImportedModule & { readonly code: string };

export async function importSources(
  sources: readonly string[] = [],
  options: ImportOptions = {},
): Promise<ImportResult> {
  const cwd = path.resolve(options.cwd ?? '.');
  const settings = loadSettings(cwd);
  const wanted = [...new Set(sources.length > 0 ? sources : settings.imports)];
  if (wanted.length === 0) {
    throw new UsageError(
      'There is nothing to import. Give a source, or list some under fluxcdk.imports in cdk8s.yaml.',
    );
  }
  if ((options.kubeconfig ?? options.context) !== undefined && !wanted.includes('cluster')) {
    throw new UsageError('--kubeconfig and --context apply only to the source `cluster`.');
  }
  const configured = path.resolve(settings.folder, settings.importDirectory);
  const output = options.output === undefined ? configured : path.resolve(cwd, options.output);
  const kubeconfig = options.kubeconfig && path.resolve(cwd, options.kubeconfig);
  const context = {
    ...options,
    kubeconfig,
    base: sources.length > 0 ? cwd : settings.folder,
    project: settings.folder,
  };

  const read = new Map<string, ReadSource>();
  for (const source of wanted) read.set(source, await readSource(source, context));
  const findings = [...read.values()].flatMap((source) => source.findings);

  const descriptions = options.descriptions ?? true;
  const kinds = latestKinds(read, findings);
  const planned = new Map<string, PlannedModule>();
  for (const [name, fresh] of groupBy(descriptions ? kinds : withoutDescriptions(kinds), moduleOf)) {
    planned.set(name, planKinds(output, name, fresh, settings.references));
  }
  for (const [source, { chart, entry }] of read) {
    if (!chart) continue;
    const name = chartModuleOf(chart);
    const file = path.join(output, `${name}.ts`);
    const before = readGenerated(file);
    const earlier = planned.get(name)?.code ?? before;
    const isListed = settings.imports.some((listed) => listed === source || isSameChartSource(listed, entry ?? ''));
    if (earlier !== undefined) checkSameChart(chart, file, earlier, isListed);
    const code = printChartModule(chart, file, descriptions);
    planned.set(name, {
      file,
      code,
      kinds: [],
      chart: `${chart.name} ${chart.version}`,
      changed: differs(before, code),
    });
  }

  const modules = [...planned.values()].sort((a, b) => compareText(a.file, b.file));
  const saves = sources.length > 0 && options.save !== false && output === configured;
  const { saved, text } = planSettings(settings, saves ? [...read.values()].flatMap(({ entry }) => entry ?? []) : []);
  const files = modules.filter(({ changed }) => changed).map(({ file, code }) => [file, code] as const);
  replaceAll(text === undefined ? files : [...files, [settings.file!, text]]);
  return { modules: modules.map(({ code: _code, ...module }) => module), findings, saved };
}

/** Of two definitions of a kind, the later wins. */
function latestKinds(read: ReadonlyMap<string, ReadSource>, findings: Finding[]): KindDefinition[] {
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
