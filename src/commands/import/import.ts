import * as path from 'node:path';
import { UsageError } from '../../core/errors';
import type { Finding } from '../../core/finding';
import { once } from '../../core/stored-kind';
import { replaceAll } from '../../core/system/replace-all';
import { MissingToolError } from '../../core/system/run';
import type { ConnectionOptions } from '../../kubernetes/client/options';
import { IMPORT_RECORD, MACHINE_SOURCES, nextRecord, staleImports } from '../../repository/import-record';
import { formatLock, lockFileFor, readLock, withPins, type Pin } from '../../repository/charts/lock';
import { treeRootOf, loadSettings } from '../../repository/settings/settings';
import { latestKinds, planModules } from './plan';
import { listedAs, placeOf, planSettings, widened } from './save-source';
import { chosenKinds } from './select';
import { readSource } from './sources';
import type { ReadSource } from './sources/context';
import { displayUrl, type DownloadLimits } from '../../core/system/download';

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
  /**
   * What to take from the given sources, as `group`, `*.group`, `Kind` or `Kind.group`.
   * @default what `cdk8s.yaml` says for a source, else all its kinds
   */
  readonly only?: readonly string[];
  /**
   * Writes nothing. The modules that are out of date are `changed`, and a stale record is an error among the findings.
   * @default false
   */
  readonly check?: boolean;
  /**
   * Leaves out the sources `flux` and `cluster`, which differ from one machine to the next.
   * @default false
   */
  readonly portable?: boolean;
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
  /** Warnings only, unless checking: an error is thrown. */
  readonly findings: readonly Finding[];
  /** The entries that were added to `fluxcdk.imports`. */
  readonly saved: readonly string[];
  /** When checking: the listed sources that cannot be read here. They are `cluster`, and `flux` if that is not on PATH. */
  readonly skipped: readonly string[];
}

export async function importSources(
  sources: readonly string[] = [],
  options: ImportOptions = {},
): Promise<ImportResult> {
  const { result, files } = await planImport(sources, options);
  replaceAll(files);
  return result;
}

/** @internal An import's result and the files that it takes, without writing them. `pins` stand in for the lock's. */
export async function planImport(
  sources: readonly string[],
  options: ImportOptions,
  pins?: readonly Pin[],
): Promise<{ result: ImportResult; files: [file: string, text: string][] }> {
  const { check = false, descriptions = true } = options;
  const cwd = path.resolve(options.cwd ?? '.');
  const settings = loadSettings(cwd);
  const isGiven = sources.length > 0;
  const wanted = [...new Set(isGiven ? sources : settings.imports)];
  const only = options.only?.length ? [...new Set(options.only)] : undefined;
  const isConnected = (options.kubeconfig ?? options.context) !== undefined;
  if (wanted.length === 0 && !((check || options.portable) && settings.file)) {
    throw new UsageError(
      'There is nothing to import. Give a source, or list some under fluxcdk.imports in cdk8s.yaml.',
    );
  }
  if (isConnected && !wanted.includes('cluster'))
    throw new UsageError('--kubeconfig and --context apply only to the source `cluster`.');
  if (only && !isGiven) throw new UsageError('--only needs the source that it applies to.');
  const configured = path.resolve(settings.folder, settings.importDirectory);
  const output = options.output === undefined ? configured : path.resolve(cwd, options.output);
  const saves = options.save !== false && output === configured;
  const kubeconfig = options.kubeconfig && path.resolve(cwd, options.kubeconfig);
  const lockFile = lockFileFor(treeRootOf(settings));
  const lock = once(() => pins ?? readLock(lockFile));
  const context = {
    ...options,
    kubeconfig,
    lockFile,
    lock,
    base: isGiven ? cwd : settings.folder,
    project: settings.folder,
  };

  const read = new Map<string, ReadSource>();
  const maySkip = check && !isGiven;
  for (const source of wanted) {
    if (options.portable && MACHINE_SOURCES.includes(source)) continue;
    if (maySkip && source === 'cluster' && !isConnected) continue;
    const found = await readSource(source, context).catch((error: unknown) => {
      if (!maySkip || source !== 'flux' || !(error instanceof MissingToolError)) throw error;
    });
    if (!found) continue;
    const place = isGiven ? found.entry && placeOf(settings, found.entry) : source;
    const earlier = settings.importOnly?.get(place ?? '');
    const chosen = saves ? widened(earlier, only) : (only ?? earlier);
    read.set(source, chosen ? { ...found, kinds: chosenKinds(found.kinds, chosen, displayUrl(source)) } : found);
  }
  const findings = [...read.values()].flatMap((source) => source.findings);
  const kinds = latestKinds(read, findings);
  let planned = planModules(read, kinds, { output, settings, descriptions });

  let saved: string[] = [];
  const files: [string, string][] = [];
  if (check) {
    // No setting says whether a module was imported with descriptions.
    if (planned.some(({ changed }) => changed)) {
      const others = planModules(read, kinds, { output, settings, descriptions: !descriptions });
      planned = planned.map((module, index) => (module.changed ? others[index]! : module));
    }
    if (!isGiven && output === configured) findings.push(...staleImports(settings, 'error'));
  } else {
    for (const { file, code, changed } of planned) if (changed) files.push([file, code]);
    if (output === configured) {
      const entries = isGiven ? [...read.values()].flatMap(({ entry }) => entry ?? []) : [];
      const next = planSettings(settings, saves ? entries : [], only);
      const fresh = (isGiven ? entries.flatMap((entry) => listedAs(next.settings, entry) ?? []) : wanted).filter(
        (source) => !only || saves || String(only) === String(next.settings.importOnly?.get(source)),
      );
      const record = nextRecord(next.settings, fresh);
      if (next.text !== undefined) files.push([settings.file!, next.text]);
      if (record !== undefined) files.push([path.join(settings.folder, IMPORT_RECORD), record]);
      const own = [...read.values()].flatMap(({ pin }) => pin ?? []);
      if (own.length > 0) files.push([lockFile, formatLock(withPins(lock(), own))]);
      saved = next.saved;
    }
  }
  const skipped = wanted.filter((source) => !read.has(source));
  const modules = planned.map(({ code: _code, ...module }) => module);
  return { result: { modules, findings, saved, skipped }, files };
}
