import { GIT_REPOSITORY, OCI_REPOSITORY } from '../../flux/kinds';
import { isKind } from '../../core/identity';
import { objectAt, stringAt, valueAt } from '../../core/json';
import { isUnknown, type Manifest } from '../../core/manifest';
import type { Remote } from './remotes';

/** One spelling for the SSH, HTTPS and scp-like addresses of a repository. */
export function repositoryKey(url: string): string {
  return (
    url
      .toLowerCase()
      .replace(/^[\w+]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?|^[^/@]+@([^/:]+):\/?/, (_, host, scp) => host ?? `${scp}/`)
      .replace(/(?:\.git)?\/*$/, '')
      // GitHub and Azure DevOps have hosts for SSH alone.
      .replace(/^ssh\.(?=github\.com\/)/, '')
      .replace(/^ssh\.(dev\.azure\.com)\/v3\/([^/]+\/[^/]+)/, '$1/$2/_git')
  );
}

/** All that says which files a source fetches. */
export function addressOf({ body }: Manifest): string {
  const others = ['ref', 'endpoint', 'bucketName', 'layerSelector'].map((field) => valueAt(body, 'spec', field));
  return JSON.stringify([repositoryKey(stringAt(body, 'spec', 'url') ?? ''), ...others]);
}

/** What to fetch for a source, if that is possible and known. */
export function remoteOf(source: Manifest): Remote | undefined {
  const { id, body } = source;
  const url = stringAt(body, 'spec', 'url') ?? '';
  const ref = objectAt(body, 'spec', 'ref') ?? {};
  const isSettled = !['url', 'ref'].some((field) => isUnknown(source, ['spec', field]));
  // A source is looked up before its own variables are filled in, too.
  if (!isSettled || JSON.stringify([url, ref]).includes('${')) return undefined;
  if (!url.startsWith('oci://')) return isKind(id, GIT_REPOSITORY) ? { url, ref } : undefined;
  const mediaType = stringAt(body, 'spec', 'layerSelector', 'mediaType') || undefined;
  const insecure = valueAt(body, 'spec', 'insecure') === true;
  return isKind(id, OCI_REPOSITORY) ? { url, ref, mediaType, insecure } : undefined;
}
