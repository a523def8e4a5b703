import { readRepository } from '../../repository/read';
import { loadCrds } from '../../repository/crds';
import { lintRepository } from './check';
import type { LintOptions, LintResult } from './types';

export type { LintOptions, LintResult, NotChecked } from './types';

/** Checks a whole Flux repository: each object, whether a fresh cluster converges, and every other rule. */
export async function lint(options: LintOptions = {}): Promise<LintResult> {
  // Wrong usage shows before the builds take their time.
  const crds = loadCrds(options.crds ?? []);
  return lintRepository(await readRepository(options), crds, options);
}
