import { hideCredentials } from '../../core/credentials';
import type { Call } from '../../core/system/pool';
import { MissingToolError, ProgramLimitError, type RunResult } from '../../core/system/run';
import { called, type Steps } from '../steps';
import { skip } from './rendered';

/** Runs helm once for each of these. It ends the work on the release if helm is missing or had to be stopped. */
export function* helm(...calls: Omit<Call, 'program'>[]): Steps<RunResult[]> {
  const results = yield* called(calls.map((call) => ({ program: 'helm', ...call })));
  return results.map((result) => {
    if (result instanceof MissingToolError) throw skip('missing-tool', result.message, 'helm');
    if (result instanceof ProgramLimitError) throw skip('unknown', result.message);
    if (!('stdout' in result)) throw result;
    if (result.status === null) throw skip('unknown', 'A signal ended `helm`.');
    return result;
  });
}

/** helm is asked, since a version manager's stub is one file for all versions. */
export function* helmVersion(): Steps<string> {
  const [result] = yield* helm({ args: ['version'], label: 'Asking helm for its version' });
  if (result!.status !== 0) throw skip('missing-tool', `\`helm\` does not run: ${causeOf(result!)}`, 'helm');
  return result!.stdout.toString();
}

/** Why helm failed, without the advice on its own flags, or the query of a URL, which may be a signature. */
export function causeOf({ stderr }: RunResult): string {
  const cause = stderr.slice(Math.max(stderr.indexOf('Error: '), 0)).replace(/^Error: |\s*Use --debug flag.*/gs, '');
  return hideCredentials(cause.replace(/(https?:\/\/[^\s"?]+)\?[^\s"]*/g, '$1')).trim();
}
