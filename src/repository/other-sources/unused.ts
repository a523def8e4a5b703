import { BUCKET, EXTERNAL_ARTIFACT, GIT_REPOSITORY, OCI_REPOSITORY } from '../../flux/kinds';
import { hideCredentials } from '../../core/credentials';
import type { Finding } from '../../core/finding';
import type { ClusterModel } from '../../core/fleet';
import { formatId, isKind, type ObjectId } from '../../core/identity';
import { stringAt } from '../../core/json';
import { fileFinding } from '../../core/rule';
import { displayPath } from '../../core/system/paths';
import { didYouMean } from '../../kubernetes/suggest';
import { unusedSource } from '../problems';
import { provenanceOf } from '../provenance';
import { sourceIdOf, sourceNamedBy } from '../sources';
import { fit, selectorOf, type SourceFolder } from './folders';

const KINDS = [GIT_REPOSITORY, OCI_REPOSITORY, BUCKET, EXTERNAL_ARTIFACT];

/** Those that a cluster defines or names, but for the one that holds its entry. */
function otherSourcesOf({ objects, layers: [entry] }: ClusterModel): { id: ObjectId; url?: string }[] {
  const own = entry && formatId(sourceIdOf(entry.kustomization));
  return objects.all
    .map((object) => ({ id: sourceNamedBy(object) ?? object.id, url: stringAt(object.body, 'spec', 'url') }))
    .filter(({ id }) => KINDS.some((kind) => isKind(id, kind)) && formatId(id) !== own);
}

/** A warning for each folder that stands for no source of these clusters. */
export function unusedFolders(folders: readonly SourceFolder[], clusters: readonly ClusterModel[]): Finding[] {
  if (folders.length === 0) return [];
  const sources = clusters.flatMap(otherSourcesOf);
  const builds = clusters.flatMap((cluster) => provenanceOf(cluster).builds);
  // A submodule is no object.
  const standIns = builds.flatMap(({ inputs }) => inputs?.artifact.standIns ?? []);
  const isUsed = ({ selector }: SourceFolder): boolean =>
    standIns.some((each) => each.selector === selector) || sources.some(({ id, url }) => fit(selector, id, url) > 0);
  const names = sources.flatMap(({ id, url }) => [selectorOf(id), ...(url ? [hideCredentials(url)] : [])]);
  return folders
    .filter((each) => !isUsed(each))
    .map(({ selector, file }) => {
      const shown = hideCredentials(selector);
      const message = `${file ? 'fluxcdk.sources' : '--source'} names ${shown}, which is not among the other sources that were found.`;
      const hint = didYouMean(shown, names) ?? 'Name a source by its spec.url, or as Kind/namespace/name.';
      return fileFinding(unusedSource, message, {
        severity: 'warning',
        hint,
        ...(file && { file: displayPath(file) }),
      });
    });
}
