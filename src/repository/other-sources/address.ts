import { GIT_REPOSITORY, OCI_REPOSITORY } from '../../flux/kinds';
import { isKind } from '../../core/identity';
import { jsonEquals, objectAt, stringAt, valueAt, type JsonValue } from '../../core/json';
import { isUnknown, type Manifest } from '../../core/manifest';
import type { Checkout } from '../checkout';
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

/** Another branch or tag of the same repository holds other files, so it counts as another source. */
export function isThisRepository(source: Manifest, bootstrap: Manifest | undefined, checkout: Checkout): boolean {
  if (!isKind(source.id, GIT_REPOSITORY))
    return bootstrap?.id.kind === source.id.kind && addressOf(bootstrap) === addressOf(source);
  const own = bootstrap && isKind(bootstrap.id, GIT_REPOSITORY) ? stringAt(bootstrap.body, 'spec', 'url') : undefined;
  const urls = [...(own === undefined ? [] : [own]), ...checkout().urls].map(repositoryKey);
  if (!urls.includes(repositoryKey(stringAt(source.body, 'spec', 'url') ?? ''))) return false;
  const revision = revisionOf(source);
  if (bootstrap && own !== undefined) return jsonEquals(revision, revisionOf(bootstrap));
  return typeof revision === 'string' && checkout().branches.includes(revision);
}

/** A branch's name, or the whole `ref` if it pins something else. */
function revisionOf({ body }: Manifest): JsonValue {
  const { branch = 'master', ...others } = objectAt(body, 'spec', 'ref') ?? {};
  const named = /^refs\/heads\/(.+)/.exec(stringAt(others, 'name') ?? '')?.[1];
  if (named !== undefined && others.commit === undefined) return named;
  return Object.keys(others).length > 0 ? others : branch;
}
