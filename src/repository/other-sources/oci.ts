import { FluxcdkError } from '../../core/errors';
import { stringAt } from '../../core/json';
import { filesOnDisk } from '../files';
import { runSteps, type Steps } from '../steps';
import { FLUX_CONTENT, findTag, pullArtifact } from './flux-artifacts';
import { pullLayer } from './oci-layer';
import type { Download, Remote } from './remotes';

/**
 * Pulls the artifact that an OCIRepository's `ref` picks, with the logins that `flux` has. The order of the fields is that
 * of getArtifactRef in https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/controller/ocirepository_controller.go
 */
export async function downloadArtifact(remote: Remote, folder: string, signal?: AbortSignal): Promise<Download> {
  const { ref, mediaType } = remote;
  const run = <Result>(steps: Steps<Result>) => runSteps(steps, undefined, signal);
  const [digest, semver, tag = 'latest'] = ['digest', 'semver', 'tag'].map(
    (field) => stringAt(ref, field) || undefined,
  );
  const highest = async (range: string) => (await run(findTag(remote, range, stringAt(ref, 'semverFilter'))))?.tag;
  const revision = digest ?? (semver === undefined ? tag : await highest(semver));
  if (revision === undefined) throw new FluxcdkError(`it has no tag in the range ${semver}`);

  const layer = mediaType === undefined ? 'first' : await pullLayer(remote, revision, folder, signal);
  if (layer !== 'unpacked') await run(pullArtifact(remote, revision, folder));
  if (layer === 'unknown' && mediaType !== FLUX_CONTENT)
    throw new FluxcdkError(`the registry does not show which layer has the type ${mediaType}`);
  return { files: filesOnDisk(folder), revision };
}
