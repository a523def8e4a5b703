import { analyze, atLevels } from '../../analysis/analyze';
import { loadCrds, type LoadedCrds } from '../../repository/crds';
import { importedKinds } from '../../repository/imports';
import { readRepository, settingsFor, type Repository } from '../../repository/read';
import { sizeOf } from '../../core/fleet';
import type { LintOptions, LintResult } from './types';

/** Checks a whole Flux repository: each object, whether a fresh cluster converges, and every other rule. */
export async function lint(options: LintOptions = {}): Promise<LintResult> {
  // Wrong usage shows before the builds take their time.
  const crds = loadCrds(options.crds ?? []);
  return lintRepository(await readRepository(options), crds, options);
}

/** Runs every rule on a repository that has been read. */
export function lintRepository(
  { fleet: { clusters }, findings: reading, root }: Repository,
  crds: LoadedCrds,
  { rules, charts }: Pick<LintOptions, 'rules' | 'charts'> = {},
): LintResult {
  const settings = settingsFor(root, clusters);
  const project = {
    ...settings,
    ...(rules && { rules, file: undefined }),
    ...(charts && { charts }),
    kinds: importedKinds(settings),
    crds: crds.definitions,
  };
  const { findings, notChecked } = analyze(clusters, project);
  return {
    findings: atLevels(crds.findings.concat(reading, findings), project),
    notChecked,
    clusters: clusters.map(sizeOf),
  };
}
