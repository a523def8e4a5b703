import * as path from 'node:path';
import { GIT_REPOSITORY } from '../flux/kinds';
import { UsageError } from '../core/errors';
import type { ClusterModel } from '../core/fleet';
import { isKind } from '../core/identity';
import { displayPath } from '../core/system/paths';
import { folderOf } from './build';
import { childOf, parentOf, typeOf } from './files';
import { provenanceOf } from './provenance';
import { sourceIdOf } from './sources';

/** The folder above a cluster's entry from which its paths lead somewhere, if none does from the root. */
function otherRootOf(cluster: ClusterModel): string | undefined {
  const { entry, files, appRoot } = provenanceOf(cluster);
  const failed = new Set(cluster.unseen.flatMap(({ cause, layer }) => (cause === 'build-failed' ? layer : [])));
  if (failed.size === 0) return undefined;
  // An app knows where its tree lies in a Git repository.
  if (appRoot !== undefined && isKind(sourceIdOf(cluster.layers[0]!.kustomization), GIT_REPOSITORY)) return undefined;
  const own = cluster.layers.filter((layer) => layer.parent && (layer.path !== undefined || failed.has(layer.name)));
  const paths = own.map(({ kustomization }) => folderOf(kustomization)).filter((folder) => folder !== '');
  const foundFrom = (root: string): number => paths.filter((folder) => typeOf(files, childOf(root, folder))).length;
  if (foundFrom('') > 0) return undefined;
  for (let folder = parentOf(entry); folder !== ''; folder = parentOf(folder)) {
    if (foundFrom(folder) * 2 > paths.length) return folder;
  }
  return undefined;
}

export class OtherRootError extends UsageError {
  constructor(
    message: string,
    /** The folder at which the paths start. */
    readonly root: string,
  ) {
    super(message);
  }
}

/**
 * Stops where the source seems to be a folder of the repository, as with `flux push artifact --path`. It is not taken
 * for the root unasked, since a tree that was moved there by mistake looks the same.
 */
export function checkRoot(root: string, clusters: readonly ClusterModel[]): void {
  const [folder] = clusters.flatMap((cluster) => otherRootOf(cluster) ?? []);
  if (folder === undefined) return;
  const [top, inner] = [root, path.join(root, folder)].map((each) => displayPath(each));
  throw new OtherRootError(
    `The paths of the Kustomizations start at ${inner}, and not at the top of the repository.\n` +
      `If Flux's source holds only that folder, pass --root ${inner}. If it holds all, pass --root ${top} to see what fails.`,
    path.join(root, folder),
  );
}
