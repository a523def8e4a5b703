import { BUCKET, GIT_REPOSITORY, HELM_REPOSITORY, IMAGE_REPOSITORY, OCI_REPOSITORY } from '../../../flux/kinds';
import type { Manifest } from '../../../core/manifest';
import { parseUrl } from '../../../kubernetes/formats/url';
import { error, warning, type Rule } from '../rule';
import { chartRequests, repositoryOf } from './charts';
import { withSyncSource } from './refs';
import { knownText, knownTextOr } from './values';

/** What is wrong, and the fix. It never quotes the address, which may hold a password. */
type Fault = readonly [problem: string, hint?: string] | undefined;

// reconcileSource in https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/controller/gitrepository_controller.go
function gitFault(url: string): Fault {
  if (parseUrl(url)) return undefined;
  if (/^[\w.-]+@[\w.-]+:/.test(url))
    return ["is in git's short form, not a URL", 'Write ssh://git@host/owner/repository.'];
  if (!/^ssh:\/\/[^/]*:\D/.test(url)) return ['is not a URL'];
  const hint = 'Write "/" after the host: ssh://git@host/owner/repository.';
  return ['has a path after the ":", where a URL has its port', hint];
}

function repositoryFault(reference: string, whereTagsGo: string): Fault {
  const slash = reference.indexOf('/');
  // Only a first part that is followed by a path can be a registry, with a port.
  const path = reference.slice(/[.:]|^localhost$/.test(reference.slice(0, Math.max(slash, 0))) ? slash + 1 : 0);
  if (/[:@]/.test(path)) return [`holds a ${path.includes('@') ? 'digest' : 'tag'}`, whereTagsGo];
  if (/^[a-z0-9_./-]*$/.test(path)) return undefined;
  return ['names a repository with other characters than lower-case letters, digits, "_", "-", "." and "/"'];
}

// parseRepository in https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/controller/ocirepository_controller.go
function ociFault(url: string): Fault {
  return url.startsWith('oci://') ? repositoryFault(url.slice('oci://'.length), 'Move it to spec.ref.') : undefined;
}

// ParseImageReference in https://github.com/fluxcd/image-reflector-controller/blob/v1.1.2/internal/registry/helper.go
function imageFault(image: string): Fault {
  if (image.includes('://')) return ['starts with a scheme', 'Write just the registry and the repository.'];
  return repositoryFault(image, 'Remove it: an ImagePolicy selects the tag.');
}

function helmFault(url: string, repository: Manifest): Fault {
  const isPlain = knownTextOr('default', repository, 'spec', 'type') === 'default';
  if (isPlain && url.startsWith('oci://')) return ['is an OCI registry, but spec.type is not oci', 'Add type: oci.'];
  return parseUrl(url) ? undefined : ['is not a URL'];
}

function bucketFault(endpoint: string, bucket: Manifest): Fault {
  const provider = knownTextOr('generic', bucket, 'spec', 'provider');
  if (provider === 'azure' && !/^https?:\/\//i.test(endpoint)) {
    return ['must be a whole URL for Azure', 'Write https://<account>.blob.core.windows.net.'];
  }
  if ((provider === 'generic' || provider === 'aws') && /\/./.test(endpoint)) {
    return ['must be a host with an optional port', 'Leave out the scheme and the path; for HTTP, set spec.insecure.'];
  }
  return undefined;
}

const ADDRESSES = [
  [GIT_REPOSITORY, 'url', gitFault],
  [OCI_REPOSITORY, 'url', ociFault],
  [HELM_REPOSITORY, 'url', helmFault],
  [BUCKET, 'endpoint', bucketFault],
  [IMAGE_REPOSITORY, 'image', imageFault],
] as const;

export const invalidSourceUrl: Rule = {
  id: 'invalid-source-url',
  summary: 'Flux cannot use the address of a source or an image.',
  *check(cluster, { shared }) {
    for (const [kind, name, faultOf] of ADDRESSES) {
      for (const object of withSyncSource(cluster, kind)) {
        const address = knownText(object, 'spec', name);
        const fault = address === undefined ? undefined : faultOf(address, object);
        if (fault) yield error(object, `spec.${name} ${fault[0]}.`, { field: ['spec', name], hint: fault[1] });
      }
    }

    const mistyped = cluster.objects
      .ofKind(HELM_REPOSITORY)
      .filter((x) => knownText(x, 'spec', 'type') === 'oci' && knownText(x, 'spec', 'url')?.startsWith('http'));
    if (mistyped.length === 0) return;
    // This type is static, so its URL is checked only when a chart needs it.
    // buildFromHelmRepository in https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/controller/helmchart_controller.go
    const used = new Set(shared(chartRequests).map((request) => repositoryOf(cluster, request)));
    for (const repository of mistyped) {
      yield (used.has(repository) ? error : warning)(repository, 'spec.type is oci, but spec.url is an HTTP address.', {
        field: ['spec', 'url'],
        hint: 'Start it with oci://, or remove the type.',
      });
    }
  },
};
