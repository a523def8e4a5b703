// The function of each command. Its code is loaded on the first call, so that an app's start does not pay for it.
import type { AdoptOptions, AdoptResult, ConvertOptions, ConvertResult } from './adopt/types';
import type { ApplyOptions } from './apply/apply';
import type { ApplyResult } from './apply/apply-result';
import type { StatusOptions } from './status/status';
import type { StatusResult } from './status/status-result';
import type { SynthOptions, SynthResult } from '../output/protocol';
import type { ImportOptions, ImportResult } from './import/import';
import type { DiffOptions } from './diff/diff';
import type { DiffFormatOptions } from './diff/format';
import type { RepositoryDiff } from '../analysis/changes/result';
import type { GraphFormatOptions } from './graph/format';
import type { GraphOptions } from './graph/graph';
import type { RepositoryGraph } from './graph/result';
import type { LintOptions, LintResult } from './lint/types';
import type { BuildOptions, BuildResult } from './build/types';
import type { LockOptions, LockResult } from './lock/types';
import type { MoveResult, PromoteOptions, UpdateOptions } from './update/types';
import type { InitOptions, InitResult } from './init/types';
import type { FormatOptions } from '../core/report/findings';
import type { ValidateOptions, ValidateResult } from './validate/validate';

/** Makes a project. It overwrites nothing, and does not run `npm install`. */
export function init(options?: InitOptions): Promise<InitResult> {
  return (require('./init/init') as typeof import('./init/init')).init(options);
}

/**
 * Generates typed constructs from files, folders, URLs, `-`, `flux`, `cluster` and `helm:<chart>`; with no source,
 * from those that `cdk8s.yaml` lists. If it fails, it has written nothing.
 */
export function importSources(sources?: readonly string[], options?: ImportOptions): Promise<ImportResult> {
  return (require('./import/import') as typeof import('./import/import')).importSources(sources, options);
}

/** Checks the objects in files, folders and `-` (standard input) as the API server would judge them. */
export function validate(paths: readonly string[], options?: ValidateOptions): ValidateResult {
  return (require('./validate/validate') as typeof import('./validate/validate')).validate(paths, options);
}

/** Checks a whole Flux repository: each object, whether a fresh cluster converges, and every other rule. */
export function lint(options?: LintOptions): Promise<LintResult> {
  return (require('./lint/lint') as typeof import('./lint/lint')).lint(options);
}

/** What `fluxcdk lint` prints. */
export function formatLint(result: LintResult, options?: FormatOptions): string {
  return (require('./lint/report') as typeof import('./lint/report')).formatLint(result, options);
}

/** What the working tree changes in each cluster, against a git commit. It changes nothing itself. */
export function diff(options?: DiffOptions): Promise<RepositoryDiff> {
  return (require('./diff/diff') as typeof import('./diff/diff')).diff(options);
}

/** What `fluxcdk diff` prints. */
export function formatDiff(result: RepositoryDiff, options?: DiffFormatOptions): string {
  return (require('./diff/format') as typeof import('./diff/format')).formatDiff(result, options);
}

/** Whether a change destroys something, or may do so unseen. This is what `--fail-on destructive` fails on. */
export function isDestructive(result: RepositoryDiff): boolean {
  return (require('../analysis/changes/gate') as typeof import('../analysis/changes/gate')).isDestructive(result);
}

/** The layers of each cluster in a Flux repository, and why each waits for another. */
export function graph(options?: GraphOptions): Promise<RepositoryGraph> {
  return (require('./graph/graph') as typeof import('./graph/graph')).graph(options);
}

/** What `fluxcdk graph` prints. */
export function formatGraph(result: RepositoryGraph, options?: GraphFormatOptions): Promise<string> {
  return (require('./graph/format') as typeof import('./graph/format')).formatGraph(result, options);
}

/** The objects of a Flux repository as Flux applies them, and with `charts` those that its releases install. */
export function build(options?: BuildOptions): Promise<BuildResult> {
  return (require('./build/build') as typeof import('./build/build')).build(options);
}

/** Fetches each chart of the app or the repository, and writes `fluxcdk.lock`. If it fails, the lock is as it was. */
export function lock(options?: LockOptions): Promise<LockResult> {
  return (require('./lock/lock') as typeof import('./lock/lock')).lock(options);
}

/** Moves locked charts within their ranges, and imports and synthesizes again. If that fails, nothing is changed. */
export function update(options?: UpdateOptions): Promise<MoveResult> {
  return (require('./update/update') as typeof import('./update/update')).update(options);
}

/** Gives one cluster the chart versions of another, as `update` would. */
export function promote(options: PromoteOptions): Promise<MoveResult> {
  return (require('./update/update') as typeof import('./update/update')).promote(options);
}

/** Runs the app of `cdk8s.yaml` in a process of its own. Unlike `cdk8s synth`, it wipes nothing first. */
export async function synth(options: SynthOptions = {}): Promise<SynthResult> {
  const { findings, notChecked, changes, streams } = await (
    require('../output/app/run-app') as typeof import('../output/app/run-app')
  ).runApp(options);
  return { findings, notChecked, changes, streams };
}

/** Writes a Flux repository as a TypeScript project, and proves that each cluster gets the same objects from it. */
export function adopt(options: AdoptOptions): Promise<AdoptResult> {
  return (require('./adopt/adopt') as typeof import('./adopt/adopt')).adoptRepository(options);
}

/** Gives constructs for the manifests in files, folders, or `-` for standard input. */
export function convertManifests(paths: readonly string[], options: ConvertOptions = {}): Promise<ConvertResult> {
  return (require('./adopt/snippet') as typeof import('./adopt/snippet')).printSnippet(paths, options);
}

/**
 * Validates manifests and applies them server-side in stages, through `kubectl`. It never deletes.
 *
 * It resolves with the change set after a failure, a time-out or a cancellation too, so **check `ok`**. It rejects
 * only for wrong use, such as a path that does not exist.
 */
export function apply(options: ApplyOptions): Promise<ApplyResult> {
  return (require('./apply/apply') as typeof import('./apply/apply')).apply(options);
}

/** Reads what Flux reports. It rejects if the cluster cannot be read, and with the signal's reason when cancelled. */
export function status(options?: StatusOptions): Promise<StatusResult> {
  return (require('./status/status') as typeof import('./status/status')).status(options);
}
