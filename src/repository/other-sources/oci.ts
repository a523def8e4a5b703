import { FluxcdkError } from '../../core/errors';
import { stringAt } from '../../core/json';
import { runProgram } from '../../core/system/run';
import { filesOnDisk } from '../files';
import { pullLayer } from './oci-layer';
import { FLUX_CONTENT, chosenTag, fluxSays, listCommand } from './oci-tags';
import type { Download, Remote } from './remotes';

/**
 * Pulls the artifact that an OCIRepository's `ref` picks, with the logins that `flux` has. The order of the fields is that
 * of getArtifactRef in https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/controller/ocirepository_controller.go
 */
export async function downloadArtifact(remote: Remote, folder: string, signal?: AbortSignal): Promise<Download> {
  const { url, ref, mediaType, insecure } = remote;
  const flux = async (...args: string[]): Promise<string> => {
    const all = [...args, ...(insecure ? ['--insecure-registry'] : [])];
    const { status, stdout, stderr } = await runProgram('flux', all, { signal });
    if (status === 0) return stdout.toString();
    throw new FluxcdkError(fluxSays(stderr));
  };
  const [digest, semver, tag = 'latest'] = ['digest', 'semver', 'tag'].map(
    (field) => stringAt(ref, field) || undefined,
  );
  const highest = async (range: string): Promise<string> => {
    const query = { range, filter: stringAt(ref, 'semverFilter') };
    const found = chosenTag(await flux(...listCommand(url, query)), query)?.tag;
    if (found === undefined) throw new FluxcdkError(`it has no tag in the range ${range}`);
    return found;
  };
  const revision = digest ?? (semver === undefined ? tag : await highest(semver));

  const layer = mediaType === undefined ? 'first' : await pullLayer(remote, revision, folder, signal);
  if (layer !== 'unpacked')
    await flux('pull', 'artifact', `${url}${digest === undefined ? ':' : '@'}${revision}`, `--output=${folder}`);
  if (layer === 'unknown' && mediaType !== FLUX_CONTENT)
    throw new FluxcdkError(`the registry does not show which layer has the type ${mediaType}`);
  return { files: filesOnDisk(folder), revision };
}
