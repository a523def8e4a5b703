import { hideCredentials } from '../../core/credentials';
import { MissingToolError, type RunResult } from '../../core/system/run';
import { temporaryFolder } from '../../core/system/write';
import { filesBelow, filesOnDisk } from '../files';
import { chosenTag, fluxSays, listCommand } from '../other-sources/oci-tags';
import { called, type Steps } from '../steps';
import { packFiles } from './archive';
import type { Fetched } from './fetch';
import type { Wanted } from './lock';
import { skip } from './rendered';

// What helm cannot do with a registry, flux does.

function* flux(args: readonly string[], url: string, isInsecure = false): Steps<RunResult> {
  const all = [...args, ...(isInsecure ? ['--insecure-registry'] : [])];
  const [result] = yield* called([{ program: 'flux', args: all, label: `Fetching ${url}` }]);
  if (result instanceof MissingToolError)
    throw skip('other-source', `helm alone cannot fetch ${url}. ${result.message}`);
  if (!result || !('stdout' in result)) throw skip('fetch-failed', `${url} cannot be fetched. ${result?.message}`);
  if (result.status === 0) return result;
  const advice = /unauthorized|denied/i.test(result.stderr) ? '\nIf it is private, run `docker login` first.' : '';
  throw skip('fetch-failed', `${url} cannot be fetched: ${hideCredentials(fluxSays(result.stderr))}${advice}`);
}

/** The digest of the manifest that a tag or a range stands for now. */
export function* manifestFor(url: string, { is, text, filter }: Wanted, isInsecure?: boolean): Steps<string> {
  if (is === 'digest') return text;
  const query = is === 'range' ? { range: text, filter } : { filter: `^${text.replaceAll('.', '\\.')}$` };
  const { stdout } = yield* flux(listCommand(url, query), url, isInsecure);
  const found = chosenTag(stdout.toString(), query);
  if (found) return found.digest;
  throw skip('fetch-failed', `${url} has no tag ${is === 'range' ? `in the range ${text}` : text}.`);
}

/** An artifact from `flux push`. flux only unpacks it, so its files are packed again. */
export function* pullArtifact(url: string, wanted: Wanted, isInsecure?: boolean): Steps<Fetched> {
  const manifest = yield* manifestFor(url, wanted, isInsecure);
  const scratch = temporaryFolder('chart');
  try {
    yield* flux(['pull', 'artifact', `${url}@${manifest}`, `--output=${scratch.path}`], url, isInsecure);
    const files = filesOnDisk(scratch.path);
    return { archive: packFiles([...filesBelow(files, '')].sort().map((file) => [file, files.read(file)])), manifest };
  } finally {
    scratch.remove();
  }
}
